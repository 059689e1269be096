"""Property tests of every parser. Only this package imports both `conformance` and `reference`."""
