"""Contracts that apply to one wire or one framing format."""
