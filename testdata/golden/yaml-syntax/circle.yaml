metadata: &self
  again: *self
