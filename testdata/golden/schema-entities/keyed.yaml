discriminator: id
fields: {id: string}
entities: {user: {}}
