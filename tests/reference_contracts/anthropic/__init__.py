"""Reference contracts for the `anthropic` wire."""
