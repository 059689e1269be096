"""Replacements for the definitions that a script cannot include."""

import re
from typing import Any, NoReturn

from conformance.codecs.sse import Event
from conformance.model.json_data import as_object, parse_json


class NotPortableError(Exception):
    """The check needs a facility that a standalone script does not have."""


class Unavailable:
    """A placeholder for `description`. Any use of its value raises `NotPortableError`."""

    def __init__(self, description: str) -> None:
        self._description = description

    def __getattr__(self, name: str) -> Any:
        return self

    def _raise_error(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise NotPortableError(f"The check needs {self._description}.")

    __call__ = __bool__ = __iter__ = __len__ = __getitem__ = __contains__ = _raise_error
    __eq__ = __str__ = __truediv__ = _raise_error


def restore_object(object_type: type, /, **attributes: Any) -> Any:
    """Create an instance of `object_type` with `attributes`, without calling its initializer."""
    instance: Any = object.__new__(object_type)
    vars(instance).update(attributes)
    return instance


def parse_events(body: bytes) -> list[Event]:
    """Parse the server-sent events in `body`, dropping an unterminated last event."""
    events, name, data_lines = [], "", list[str]()
    for line in re.split(r"\r\n|\r|\n", body.decode(errors="replace"))[:-1]:
        field_name, _, value = line.partition(":")
        if field_name == "event":
            name = value.removeprefix(" ")
        elif field_name == "data":
            data_lines.append(value.removeprefix(" "))
        elif not line:
            if data := "\n".join(data_lines):
                events.append(Event(name or "message", data, as_object(parse_json(data))))
            name, data_lines = "", []
    return events
