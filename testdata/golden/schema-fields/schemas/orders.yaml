tags: pii
required: [id, emial, coupon]
total: {type: number}
fields:
  id: string
  email: {type: string, required: true}
  count: {type: integer}
  placedAt: datetime
  note: strnig
  colour: paint
  either: {type: [string, "null"]}
  untyped: {description: It has no type}
  bare:
  five: 5
  "": string
  _celerity_rev: string
  lines: {type: array, fields: {sku: string}}
  name: {type: string, items: string}
  labels: {type: array, items: [string], tags: [go: int64]}
  id: number
