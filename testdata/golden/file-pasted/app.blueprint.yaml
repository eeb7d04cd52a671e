version: 2025-11-02
include:
  a: {path: a.yaml}
  b: {path: b.jsonc}
  c: {path: c.bp}
  d: {path: d.yaml}
  e: {path: e.yaml}
  f: {path: f.bp}
