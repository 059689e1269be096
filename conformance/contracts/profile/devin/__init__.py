"""Profile contracts for the `devin` wire."""
