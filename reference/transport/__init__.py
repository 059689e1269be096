"""HTTP clients for upstream requests."""
