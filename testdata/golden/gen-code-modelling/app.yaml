discriminator: kind
fields: {pk: string, sk: string, kind: string}
entities:
  invoice:
    required: [status, total]
    fields:
      pk: {type: string, tags: ["go:key=TENANT#{tenantId}"]}
      sk: {type: string, tags: ["go:key=INVOICE#{month}#{number:6}"]}
      gsi1pk: {type: string, tags: ["go:key=DUE#{tenantId}#{status}", "go:query=ByStatus"]}
      gsi1sk: {type: string, tags: ["go:key={dueOn}"]}
      tenantId: {type: string, tags: ["go:type=TenantID"]}
      month: string
      number: {type: number, tags: ["go:int64"]}
      status: {type: string, default: open, tags: ["go:enum=open|paid"]}
      dueOn: {type: string, tags: ["go:time=date"]}
      grace: {type: number, tags: ["go:int64", "go:type=time.Duration"]}
      total:
        type: object
        tags: ["go:type=Money"]
        required: [cents]
        fields:
          cents: {type: number, tags: ["go:int64"]}
      taxes: {type: object, tags: ["go:map=Money"]}
  member:
    fields:
      pk: {type: string, tags: ["go:key=TENANT#{tenantId}"]}
      sk: {type: string, tags: ["go:key=MEMBER#{email:lower}#{seat}"]}
      tenantId: {type: string, tags: ["go:type=TenantID"]}
      email: string
      seat: {type: number, tags: ["go:int64"]}
      address: {type: string, tags: ["go:text=net/netip.Addr"]}
      quota: {type: number, tags: ["go:text=math/big.Float"]}
      hash: {type: string, tags: ["go:bytes", "go:json=-"]}
      roles: {type: array, items: string, tags: ["go:set"]}
      grade: {type: string, tags: ["go:enum=B+|B", "go:const=BPlus:B+"]}
