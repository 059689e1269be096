"""Runs cases against a gateway, under pytest."""
