"""Provider-independent decoders from bytes to frames. They perform no I/O."""
