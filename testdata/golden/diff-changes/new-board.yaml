discriminator: kind
fields: {id: string, kind: string, title: string, colour: string}
entities:
  task: {required: [title], fields: {due: string}}
  note: {}
  poll: {}
