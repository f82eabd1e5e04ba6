"""A person's browser, one site at a time."""
