"""Contract discovery, the numbered requirements, and offline checks of captures."""
