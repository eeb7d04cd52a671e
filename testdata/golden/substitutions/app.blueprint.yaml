version: 2025-11-02
variables:
  stage: {type: string}
  token: {type: string, secret: true}
  list: {type: string, default: [a]}
values:
  names: {type: object, value: {orders: shop-orders, all: [a]}}
  hidden: {type: string, value: id, secret: true}
  circle: {type: string, value: "${values.circle}"}
  hollow: {type: string}
resources:
  orders:
    type: celerity/datastore
    metadata:
      annotations:
        dsgen.name: ${variables.stage}
        dsgen.item: [Order]
    spec:
      name: ${variables.stag}-${var.stage}-${stage}-${TABLE_PREFIX}
      keys:
        partitionKey: ${variables.stage}
        sortKey: ${bucket.spec.name}
      indexes:
        - name: ${to_lower("ByStatus")}
          fields: ["${variables.token}", "${values.hidden}"]
        - name: ${values.names.order}
          fields: ["${values.names.all[1]}", "${values.names.orders.first}"]
        - name: by-${values.names}
          fields: ["${values.circle}", "${values.hollow}"]
        - name: ${variables.list}
          fields: ["${variables.stage", !Ref Field]
      schema:
        id: {type: string, description: "Of ${elem.name}"}
