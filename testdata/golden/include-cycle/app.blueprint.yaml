version: 2025-11-02
include:
  users: {path: users/app.bp}
