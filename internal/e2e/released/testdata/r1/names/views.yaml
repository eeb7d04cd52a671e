discriminator: kind
fields: {id: string, kind: string}
entities:
  count: {fields: {tableKey: string}}
  checkOp: {fields: {fillDefaults: string}}
  scan: {fields: {}}
