version: 2025-11-02
include:
  list: {path: list.yaml}
  resources: {path: resources.yaml}
