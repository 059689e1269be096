"""Gateways under test: the target file, routes and the isolated launcher."""
