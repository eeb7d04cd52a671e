version: 2025-11-02
---
resources: {}
