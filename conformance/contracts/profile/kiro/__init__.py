"""Profile contracts for the `kiro` wire."""
