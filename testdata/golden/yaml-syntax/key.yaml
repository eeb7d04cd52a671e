metadata:
  [a, b]: c
