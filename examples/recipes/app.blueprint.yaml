version: 2025-11-02
transform: celerity-2026-02-27-draft
resources:
  bank:
    type: celerity/datastore
    spec:
      keys: {partitionKey: accountId, sortKey: sk}
      schemaPath: bank.yaml

  users:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schema:
        required: [email, plan]
        fields:
          id: {type: string}
          email: {type: string}
          plan: {type: string, default: free}
          credits: {type: number, tags: ["go:int64"]}

  emailClaims:
    type: celerity/datastore
    spec:
      keys: {partitionKey: email}
      schema:
        required: [userId]
        fields:
          email: {type: string}
          userId: {type: string}
