discriminator: kind
entities: {order: {}}
fields:
  id: string
  kind: {type: string, tags: ["go:enum=order"]}
  expiresAt: {type: number, tags: ["go:time=unixms"]}
  typo: {type: number, tags: ["go:int46"]}
  unknown: {type: number, tags: ["go:decimal"]}
  valued: {type: number, tags: ["go:int64=true"]}
  bare: {type: string, tags: ["go:enum"]}
  gap: {type: string, tags: ["go:enum=a||b"]}
  twoTypes: {type: number, tags: ["go:int64", "go:time=unix"]}
  twoNames: {type: string, tags: ["go:name=One", "go:name=Two"]}
  lower: {type: string, tags: ["go:name=sku"]}
  code: {type: string, tags: ["go:name=X int; func init() {}"]}
  ours: {type: string, tags: ["go:name=Validate"]}
  format: {type: string, tags: ["go:time=RFC3339"]}
  mismatch: {type: string, tags: ["go:time=unix"]}
  list: {type: array, items: number, tags: ["go:int64"]}
  floats: {type: object, tags: ["go:map=float"]}
  both: {type: object, fields: {a: string}, tags: ["go:map=string"]}
