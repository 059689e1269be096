"""The requirement level of a contract."""

from enum import StrEnum


class Level(StrEnum):
    """A requirement level. `PROFILE` applies only to targets that opt in."""

    MUST = "must"
    SHOULD = "should"
    PROFILE = "profile"
