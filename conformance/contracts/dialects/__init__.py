"""Contracts on the client dialects: stream grammars and the requirements of Codex CLI."""
