discriminator: kind
fields:
  hash: {type: string, tags: ["go:bytes"]}
  amount: {type: number, tags: ["go:text=math/big.Float"]}
  expiresAt: {type: number, tags: ["go:text=math/big.Float"]}
  kind: {type: string, tags: ["go:type=Kind"]}
entities:
  names:
    fields:
      unexported: {type: string, tags: ["go:type=example.com/ids.userID"]}
      noPackage: {type: string, tags: ["go:text=UUID"]}
      code: {type: string, tags: ["go:type=os\"; func init() {}; import \"os.File"]}
      onArray: {type: array, items: string, tags: ["go:type=Names"]}
      both: {type: string, tags: ["go:type=Name", "go:text=net/netip.Addr"]}
      foreignObject: {type: object, fields: {x: number}, tags: ["go:type=image.Point"]}
  shared:
    fields:
      price: {type: object, fields: {cents: number}, tags: ["go:type=Money"]}
      cost: {type: object, fields: {cents: string}, tags: ["go:type=Money"]}
      prices: {type: object, tags: ["go:map=Mony"]}
      tree: {type: object, fields: {children: {type: object, tags: ["go:map=Tree"]}}, tags: ["go:type=Tree"]}
  sets:
    fields:
      ofObjects: {type: array, items: object, tags: ["go:set"]}
      ofBytes: {type: array, items: {type: string, tags: ["go:bytes"]}, tags: ["go:set"]}
      nullable: {type: array, items: string, nullable: true, tags: ["go:set"]}
      nested: {type: array, items: {type: array, items: string, tags: ["go:set"]}}
  others:
    fields:
      photo: {type: string, default: "not base64", tags: ["go:bytes"]}
      day: {type: string, default: "31/01/2026", tags: ["go:time=date"]}
      hiddenElement: {type: array, items: {type: string, tags: ["go:json=-"]}}
      renamedInJSON: {type: string, tags: ["go:json=other"]}
      noEnum: {type: string, tags: ["go:const=BPlus:B+"]}
      grade: {type: string, tags: ["go:enum=B+|B-", "go:const=APlus:A+", "go:const=BMinus"]}
      repeated: {type: string, tags: ["go:enum=a|b|a"]}
