description: The customers, invoices and credit of every tenant.
discriminator: kind
fields:
  pk: string
  sk: string
  kind: string
  tenantId:
    type: string
    tags: ["go:type=github.com/celerity-dsgen/dsgen/examples/billing/ids.TenantID", "go:json=-"]
entities:
  tenant:
    description: A business that bills its customers through this service.
    required: [name, active, lastInvoice, revenue]
    fields:
      pk: {type: string, tags: ["go:key=TENANT#{tenantId}"]}
      sk: {type: string, tags: ["go:key=TENANT"]}
      name: string
      active: {type: boolean, default: true}
      lastInvoice: {type: number, tags: ["go:int64"]}
      revenue: {type: number, tags: ["go:int64", "go:type=Cents"]}

  customer:
    required: [email, name, credit, language, version]
    fields:
      pk: {type: string, tags: ["go:key=TENANT#{tenantId}"]}
      sk: {type: string, tags: ["go:key=CUSTOMER#{id}"]}
      id: {type: string, tags: ["go:type=CustomerID"]}
      email: {type: string, classification: pii}
      name: {type: string, classification: pii}
      phone: {type: string, classification: pii}
      language: {type: string, default: en, tags: ["go:enum=en|de|fr"]}
      credit: {type: number, default: 0, tags: ["go:int64", "go:type=Cents"]}
      version: {type: number, default: 0, description: Counts the changes to the contact details., tags: ["go:int64"]}

  emailClaim:
    description: Keeps an address for one customer, among those of all tenants.
    required: [tenantId, customerId]
    fields:
      pk: {type: string, tags: ["go:key=EMAIL#{email:lower}"]}
      sk: {type: string, tags: ["go:key=CLAIM"]}
      email: {type: string, classification: pii}
      customerId: {type: string, tags: ["go:type=CustomerID"]}

  invoice:
    required: [customerId, status, dueOn, amount]
    fields:
      pk: {type: string, tags: ["go:key=TENANT#{tenantId}"]}
      sk: {type: string, tags: ["go:key=INVOICE#{number:8}"]}
      gsi1pk: {type: string, tags: ["go:key=DUE#{tenantId}#{status}", "go:query=ByStatus"]}
      gsi1sk: {type: string, tags: ["go:key={dueOn}"]}
      number: {type: number, tags: ["go:int64"]}
      customerId: {type: string, tags: ["go:type=CustomerID"]}
      status: {type: string, default: open, tags: ["go:enum=open|paid"]}
      dueOn: {type: string, tags: ["go:time=date"]}
      amount: {type: number, tags: ["go:int64", "go:type=Cents"]}

  transfer:
    description: A request to move credit between two customers, and its answer.
    required: [from, to, amount, refused]
    fields:
      pk: {type: string, tags: ["go:key=TENANT#{tenantId}"]}
      sk: {type: string, tags: ["go:key=TRANSFER#{id}"]}
      id: string
      from: {type: string, tags: ["go:type=CustomerID"]}
      to: {type: string, tags: ["go:type=CustomerID"]}
      amount: {type: number, tags: ["go:int64", "go:type=Cents"]}
      refused: {type: boolean, tags: ["go:json=-"]}

  receipt:
    description: A message that waits to be sent. Together these are the outbox.
    required: [customerId, amount]
    fields:
      pk: {type: string, tags: ["go:key=TENANT#{tenantId}"]}
      sk: {type: string, tags: ["go:key=RECEIPT#{invoice:8}"]}
      gsi1pk: {type: string, tags: ["go:key=OUTBOX", "go:query=Unsent"]}
      gsi1sk: {type: string, tags: ["go:key={tenantId}#{invoice:8}"]}
      invoice: {type: number, tags: ["go:int64"]}
      customerId: {type: string, tags: ["go:type=CustomerID"]}
      amount: {type: number, tags: ["go:int64", "go:type=Cents"]}

  usage:
    description: One shard of the count of a tenant's billable calls in a month.
    required: [calls]
    fields:
      pk: {type: string, tags: ["go:key=USAGE#{tenantId}#{shard}"]}
      sk: {type: string, tags: ["go:key=MONTH#{month}"]}
      shard: {type: number, tags: ["go:int64"]}
      month: string
      calls: {type: number, tags: ["go:int64"]}
