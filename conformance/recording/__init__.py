"""Real traffic as tests: capture, import, scrubbing, the cassette format and offline checks."""
