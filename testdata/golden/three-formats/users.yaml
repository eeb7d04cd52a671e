fields:
  id: string

  greeting:
    type: string
    default: |
      Hello,
      and welcome
