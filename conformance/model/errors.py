"""Errors that distinguish gateway failures from harness and setup failures."""


class SetupError(Exception):
    """A run or case could not be executed. This is never a verdict against the gateway."""


class ContractViolation(AssertionError):  # noqa: N818 - a verdict, not an error
    """The gateway violated a rule.

    `cause` identifies the root cause if it is not the contract itself, such as a provider rule.
    `evidence` is a substring of the offending event, used to mark it in the transcript.
    `is_defensible` lowers a `must` failure to `should`.
    """

    is_defensible = False

    def __init__(
        self, expected: str, actual: str, *, cause: str | None = None, evidence: str | None = None
    ) -> None:
        super().__init__(f"expected {expected}; saw {actual}")
        self.expected = expected
        self.actual = actual
        self.cause = cause
        self.evidence = evidence
