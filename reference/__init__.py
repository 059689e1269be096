"""The reference proxy."""

__version__ = "0.1.0"
