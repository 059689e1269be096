"""Profile contracts for the `cursor` wire."""
