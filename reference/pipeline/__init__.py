"""One turn: request preparation, the driver, the bridge and response delivery."""
