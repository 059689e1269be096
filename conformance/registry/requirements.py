"""The numbered requirements that contracts cite."""

from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

PROOFS = {
    "U": "contracts that hold for any gateway",
    "P": "contracts for the targets that claim this policy",
    "R": "tests of the reference alone, since neither wire shows it",
}


class Requirement(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A requirement's `text`, and its `proof` type: a key of `PROOFS`."""

    proof: Literal["U", "P", "R"]
    text: str


@cache
def load_requirements() -> dict[str, Requirement]:
    """Load the requirements, keyed by id."""
    data = Path(__file__).with_suffix(".toml").read_bytes()
    return msgspec.toml.decode(data, type=dict[str, Requirement])
