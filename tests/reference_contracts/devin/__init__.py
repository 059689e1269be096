"""Reference contracts for the `devin` wire."""
