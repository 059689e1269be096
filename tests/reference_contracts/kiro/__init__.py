"""Reference contracts for the `kiro` wire."""
