"""The API that contracts use: `@contract`, assertions, `Gateway` and the test environment."""
