version: 2025-11-02
include:
  comma: {path: comma.jsonc}
  unclosed: {path: unclosed.jsonc}
  single: {path: single.jsonc}
  bare: {path: bare.jsonc}
  text: {path: text.jsonc}
  hash: {path: hash.jsonc}
