discriminator: kind
fields:
  pk: string
  sk: string
  kind: {type: string, tags: ["go:key=KIND#{id}"]}
  id: string
  count: {type: number, tags: ["go:int64"]}
  price: number
  flag: boolean
  note: {type: string, nullable: true}
entities:
  unclosed:
    fields:
      sk: {type: string, tags: ["go:key={id"]}
  unopened:
    fields:
      sk: {type: string, tags: ["go:key=id}"]}
  unnamed:
    fields:
      sk: {type: string, tags: ["go:key=A#{}"]}
  adjacent:
    fields:
      sk: {type: string, tags: ["go:key={id}{count}"]}
  overPadded:
    fields:
      sk: {type: string, tags: ["go:key={count:99}"]}
  misspelt:
    fields:
      sk: {type: string, tags: ["go:key={Id}"]}
  composed:
    fields:
      sk: {type: string, tags: ["go:key={gsi1pk}"]}
      gsi1pk: {type: string, tags: ["go:key=G#{id}"]}
  fraction:
    fields:
      sk: {type: string, tags: ["go:key={price}"]}
  boolean:
    fields:
      sk: {type: string, tags: ["go:key={flag}"]}
  paddedText:
    fields:
      sk: {type: string, tags: ["go:key={id:6}"]}
  foldedNumber:
    fields:
      sk: {type: string, tags: ["go:key={count:lower}"]}
  nullable:
    fields:
      sk: {type: string, tags: ["go:key={note}"]}
  misplaced:
    fields:
      label: {type: string, tags: ["go:key=L#{id}"]}
      rank: {type: number, tags: ["go:key={count}"]}
      gsi1pk: {type: string, default: x, tags: ["go:key=G#{id}"]}
      inner: {type: object, fields: {code: {type: string, tags: ["go:key=C#{id}"]}}}
  twoIndexes:
    fields:
      gsi1pk: {type: string, tags: ["go:key=G#{id}", "go:query=ByID"]}
      other: {type: string, tags: ["go:query=by other"]}
  retyped:
    fields:
      sk: {type: string, tags: ["go:key=R#{id}", "go:name=Sort"]}
  twin:
    fields:
      sk: {type: string, tags: ["go:key=ORDER#{id}"]}
  otherTwin:
    fields:
      sk: {type: string, tags: ["go:key=ORDER#{code}"]}
      code: string
