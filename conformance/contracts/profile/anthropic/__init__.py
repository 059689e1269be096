"""Profile contracts for the `anthropic` wire."""
