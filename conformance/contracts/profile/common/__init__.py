"""Profile contracts for several wires."""
