"""The conformance suite, which acts as both the client and the provider of a gateway."""
