"""Reference contracts for the `cursor` wire."""
