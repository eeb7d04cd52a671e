version: 2025-11-02
variables:
  stage: {type: string, allowedValues: [dev, prod]}
  shards: {type: integer}
  region: {type: string}
