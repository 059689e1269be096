"""Reference contracts for the `google` wire."""
