"""Checks of a live endpoint, with no scripted provider."""
