"""Persistent state: the SQLite store and generated images."""
