version: 2025-11-02
include:
  a: {path: a.yaml}
  b: {path: b.json}
  c: {path: c.bp}
