description: The default key layout of ElectroDB, for the service taskapp.
discriminator: __edb_e__
fields: {pk: string, sk: string, __edb_e__: {type: string, tags: ["go:name=Entity"]}}
entities:
  task:
    required: [__edb_v__]
    fields:
      pk: {type: string, tags: ["go:key=$taskapp#project_{project:lower}"]}
      sk: {type: string, tags: ["go:key=$task_1#taskid_{taskId:lower}"]}
      gsi1pk: {type: string, tags: ["go:key=$taskapp#owner_{owner:lower}", "go:query=ByOwner"]}
      gsi1sk: {type: string, tags: ["go:key=$task_1#state_{state:lower}#points_{points}"]}
      __edb_v__: {type: string, default: "1", tags: ["go:name=Version", "go:json=-"]}
      project: string
      taskId: string
      owner: string
      state: {type: string, tags: ["go:enum=Open|Done"]}
      points: {type: number, tags: ["go:int64"]}
