version: 2025-11-02
resources:
  s0:
    type: celerity/datastore
    spec: &spec
      keys: {partitionKey: id}
      schema:
        fields:
          id: string
          l0: &l0 {type: object, fields: {a: string, b: string, c: string, d: string, e: string, f: string, g: string, h: string, i: string, j: string, k: string}}
          l1: &l1 {type: object, fields: {a: *l0, b: *l0, c: *l0, d: *l0, e: *l0, f: *l0, g: *l0, h: *l0, i: *l0, j: *l0, k: *l0}}
          l2: &l2 {type: object, fields: {a: *l1, b: *l1, c: *l1, d: *l1, e: *l1, f: *l1, g: *l1, h: *l1, i: *l1, j: *l1, k: *l1}}
          l3: &l3 {type: object, fields: {a: *l2, b: *l2, c: *l2, d: *l2, e: *l2, f: *l2, g: *l2, h: *l2, i: *l2, j: *l2, k: *l2, l: *l2, m: *l2, n: *l2, o: *l2, p: *l2, q: *l2, r: *l2}}
