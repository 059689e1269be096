"""Stream framing: server-sent events, AWS eventstream and Connect envelopes."""
