discriminator: kind
fields: {pk: string, sk: string, kind: string}
entities:
  user:
    required: [email, roles]
    fields:
      pk: {type: string, tags: ["go:key=TENANT#{tenantId}"]}
      sk: {type: string, tags: ["go:key=USER#{userId}"]}
      gsi1pk: {type: string, tags: ["go:key=EMAIL#{email:lower}", "go:query=ByEmail"]}
      gsi1sk: {type: string, tags: ["go:key=USER"]}
      tenantId: string
      userId: {type: string, tags: ["go:text=github.com/google/uuid.UUID"]}
      email: string
      hash: {type: string, tags: ["go:bytes", "go:json=-"]}
      roles: {type: array, items: string, tags: ["go:set"]}
  invoice:
    description: The invoices of a tenant, by month.
    required: [status, total]
    fields:
      pk: {type: string, tags: ["go:key=TENANT#{tenantId}"]}
      sk: {type: string, tags: ["go:key=INVOICE#{month}#{number:6}"]}
      gsi1pk: {type: string, tags: ["go:key=DUE#{tenantId}#{status}", "go:query=ByStatus"]}
      gsi1sk: {type: string, tags: ["go:key={dueAt}"]}
      tenantId: string
      month: string
      number: {type: number, tags: ["go:int64"]}
      status: {type: string, tags: ["go:enum=open|paid", "go:const=Settled:paid"]}
      dueAt: {type: string, tags: ["go:time=rfc3339ms"]}
      taxRate: {type: number, tags: ["go:text=github.com/shopspring/decimal.Decimal"]}
      total: {type: object, tags: ["go:type=Money"], required: [cents], fields: {cents: {type: number, tags: ["go:int64"]}}}
      refunds: {type: object, tags: ["go:map=Money"]}
