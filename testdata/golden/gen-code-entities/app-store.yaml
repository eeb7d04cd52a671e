discriminator: entityType
fields:
  pk: string
  sk: string
  entityType: string
  audit: {type: object, fields: {by: string}}
entities:
  user:
    description: Somebody who can sign in.
    required: [email, audit]
    fields:
      email: string
      state: {type: string, tags: ["go:enum=active|banned"]}
  scan:
    fields:
      state: {type: string, tags: ["go:enum=queued|done"]}
