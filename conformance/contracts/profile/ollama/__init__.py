"""Profile contracts for the `ollama-native` wire."""
