"""Validation of the keyword arguments that a contract passes to `Gateway`."""

import dataclasses
import traceback
from collections.abc import Iterable
from pathlib import Path

from conformance.model.conversation import Prompt
from conformance.model.errors import SetupError
from conformance.model.suggestions import suggest_name

_PROMPT_KEYWORDS = frozenset(field.name for field in dataclasses.fields(Prompt)) - {"items"}


def check_prompt_keywords(names: Iterable[str]) -> None:
    """Raise `SetupError`, with the caller's file and line, if one of `names` is unknown."""
    for name in names:
        if name not in _PROMPT_KEYWORDS:
            frames = reversed(traceback.extract_stack())
            caller = next(
                frame for frame in frames if Path(frame.filename).parent != Path(__file__).parent
            )
            raise SetupError(
                f"{caller.filename}:{caller.lineno}: the keyword {name!r} is unknown."
                f"{suggest_name(name, [*_PROMPT_KEYWORDS, 'upstream'])} "
                f"To send a raw body field, pass extra={{{name!r}: ...}}."
            )
