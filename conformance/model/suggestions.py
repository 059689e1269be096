"""Suggestions for misspelled names."""

import difflib
from collections.abc import Iterable

from conformance.model.errors import SetupError


def suggest_name(name: str, valid_names: Iterable[str]) -> str:
    """Return a hint with the closest match for `name` in `valid_names`, or an empty string."""
    matches = difflib.get_close_matches(name, list(valid_names), n=1)
    return f" Did you mean {matches[0]}?" if matches else ""


def check_names(label: str, names: Iterable[str], valid_names: Iterable[str]) -> None:
    """Raise `SetupError`, prefixed by `label`, if any of `names` is not in `valid_names`."""
    choices = list(valid_names)
    for name in names:
        if name not in choices:
            hint = suggest_name(name, choices) or f" Choose from: {', '.join(choices[:12])}."
            raise SetupError(f"{label} {name!r} is unknown.{hint}")
