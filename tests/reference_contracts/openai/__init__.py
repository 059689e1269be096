"""Reference contracts for the OpenAI-compatible wires."""
