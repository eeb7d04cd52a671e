discriminator: kind
fields: {id: string, kind: string, title: string}
entities:
  task: {description: Something to do., required: [title], fields: {done: boolean}}
