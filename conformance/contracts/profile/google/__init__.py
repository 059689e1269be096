"""Profile contracts for the `google` wire."""
