version: 2025-11-02
include:
  indentation: {path: indentation.yaml}
  tab: {path: tab.yaml}
  colon: {path: colon.yaml}
  nocolon: {path: nocolon.yaml}
  quote: {path: quote.yaml}
  bracket: {path: bracket.yaml}
  substitution: {path: substitution.yaml}
  at: {path: at.yaml}
  escape: {path: escape.yaml}
  anchor: {path: anchor.yaml}
  documents: {path: documents.yaml}
  key: {path: key.yaml}
  merge: {path: merge.yaml}
  circle: {path: circle.yaml}
