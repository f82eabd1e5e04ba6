"""A gateway hook, which install copies to `hooks/hearth` in the Hermes home."""
