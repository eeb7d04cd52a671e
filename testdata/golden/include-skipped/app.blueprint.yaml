version: 2025-11-02
resources:
  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
variables:
  team: {type: string}
include:
  remote:
    path: core.yaml
    metadata: {sourceType: aws/s3, bucket: blueprints}
  missing:
    path: app.blueprint.yml
  unknown:
    path: ${variables.team}/app.bp
  pathless:
    description: To do
  listed:
    path: [a.bp, b.bp]
