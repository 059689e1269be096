"""Reference contracts for the `ollama-native` wire."""
