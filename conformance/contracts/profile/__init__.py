"""Profile contracts: policies that are checked only when a target claims them."""
