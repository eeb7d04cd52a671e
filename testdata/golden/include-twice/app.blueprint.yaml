version: 2025-11-02
resources:
  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
include:
  eu: {path: users.yaml, variables: {region: eu, key: id}}
  us: {path: users.yaml, variables: {region: us, key: userId}}
  nowhere: {path: users.yaml}
  archive: {path: archive.yaml}
