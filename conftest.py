"""Configuration shared by all of the project's tests."""

import signal

from tests.reference_contracts import REFERENCE_CONTRACTS

# A shell ignores SIGINT in a background job, and the subprocesses that the tests interrupt would
# inherit that disposition.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """Add the reference contracts if `config` selects the reference as the target."""
    if config.option.target == "reference":
        config.option.contracts.append(REFERENCE_CONTRACTS)
