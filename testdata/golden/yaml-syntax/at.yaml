metadata:
  owner: @platform
