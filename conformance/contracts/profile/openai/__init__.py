"""Profile contracts for the OpenAI-compatible wires."""
