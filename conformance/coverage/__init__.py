"""The `coverage` command: the outcome of every inventory field, by dialect and wire."""
