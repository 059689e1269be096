"""Generation, search and shrinking of scenarios."""
