"""Reference contracts for several wires."""
