"""Faults from public bug reports of LLM gateways, injected by a relay in front of the reference."""
