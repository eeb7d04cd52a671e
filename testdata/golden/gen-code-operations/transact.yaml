description: These names were users' before they were those of operations.
discriminator: kind
fields: {id: string, kind: string}
entities:
  count: {required: [append], fields: {append: {type: string, tags: ["go:enum=s|l"]}}}
  checkOp:
    fields:
      options: {type: object, fields: {append: string, setIfAbsent: string}}
      steps: {type: array, items: {type: object, fields: {appendTo: string}}}
