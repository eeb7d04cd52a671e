discriminator: kind
fields: {pk: string, sk: string, kind: string}
entities:
  invoice:
    required: [status]
    fields:
      pk: {type: string, tags: ["go:key=TENANT#{tenantId}"]}
      sk: {type: string, tags: ["go:key=INVOICE#{month}#{number:6}"]}
      gsi1pk: {type: string, tags: ["go:key=DUE#{tenantId}#{status}", "go:query=ByStatus"]}
      gsi1sk: {type: string, tags: ["go:key={dueAt}#{customer:lower}"]}
      tenantId: {type: string, tags: ["go:type=github.com/celerity-dsgen/dsgen/runtime/internal/modelled/own.TenantID"]}
      month: string
      number: {type: number, tags: ["go:int64"]}
      status: {type: string, default: open, tags: ["go:enum=open|paid"]}
      dueAt: {type: string, nullable: true, tags: ["go:time=rfc3339"]}
      customer: string
      cents: {type: number, tags: ["go:int64"]}
  order:
    fields:
      pk: {type: string, tags: ["go:key=TENANT#{tenantId}"]}
      sk: {type: string, tags: ["go:key=ORDER#{id}"]}
      tenantId: string
      id: string
      note: string
  line:
    fields:
      pk: {type: string, tags: ["go:key=TENANT#{tenantId}"]}
      sk: {type: string, tags: ["go:key=ORDER#{id}#LINE#{n}"]}
      tenantId: string
      id: string
      n: {type: number, tags: ["go:int64"]}
  place:
    fields:
      pk: {type: string, tags: ["go:key=MAP"]}
      sk: {type: string, tags: ["go:key={city}#{floor:2}-{street}"]}
      city: string
      floor: {type: number, tags: ["go:int64"]}
      street: string
  memo:
    fields: {text: string}
