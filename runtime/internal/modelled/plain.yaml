description: The invoice of app.yaml without its templates, for the benchmark.
discriminator: kind
fields: {pk: string, sk: string, kind: string}
entities:
  invoice:
    required: [status, tenantId, month, number]
    fields:
      gsi1pk: string
      gsi1sk: string
      tenantId: {type: string, tags: ["go:type=github.com/celerity-dsgen/dsgen/runtime/internal/modelled/own.TenantID"]}
      month: string
      number: {type: number, tags: ["go:int64"]}
      status: {type: string, default: open, tags: ["go:enum=open|paid"]}
      dueAt: {type: string, nullable: true, tags: ["go:time=rfc3339"]}
      customer: string
      cents: {type: number, tags: ["go:int64"]}
