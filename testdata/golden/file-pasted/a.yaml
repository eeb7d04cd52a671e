```yaml
version: 2025-11-02
```
