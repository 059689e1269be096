"""The runtime of a reproduction script. It may use only the standard library."""
