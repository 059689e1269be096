"""Generated conversations as data, with their validation, execution and checks."""
