"""Contracts that apply to every wire."""
