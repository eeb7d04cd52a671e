feilds:
  id: {type: string}
