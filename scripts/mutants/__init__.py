"""Mutation testing of the reference, using only the contracts. See docs/mutation.md."""
