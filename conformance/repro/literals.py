"""Serialization of values as Python expressions. Strings and bytes only ever become literals."""

import dataclasses
import math
import re
from collections.abc import Callable, Iterable
from enum import Enum
from types import FunctionType
from typing import Any

from conformance.repro.standalone.substitutes import NotPortableError, restore_object

_LINE_WIDTH = 100
_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
}


def format_literal(value: Any, get_name: Callable[[Any], str]) -> str:
    """Return an expression equal to `value`. Raise `NotPortableError` if there is none.

    `get_name` returns the script's name for a class or function.
    """
    value_type = type(value)
    if value_type is float and not math.isfinite(value):
        return f"float({str(value)!r})"
    if value is None or value_type in (bool, int, float, str, bytes, range):
        return repr(value)
    if isinstance(value, Enum):
        if value.name in value_type.__members__:
            return f"{get_name(value_type)}.{value.name}"
        return f"{get_name(value_type)}({value.value!r})"
    if isinstance(value, type | FunctionType):
        return get_name(value)
    if value_type is re.Pattern:
        flags = value.flags & ~re.UNICODE.value
        return f"{get_name(re.compile)}({value.pattern!r}, {flags})"
    if value_type is dict:
        entries = (
            f"{format_literal(key, get_name)}: {format_literal(member, get_name)}"
            for key, member in value.items()
        )
        return _join_elements("{", entries, "}")
    if value_type in _BRACKETS:
        elements = [format_literal(member, get_name) for member in value]
        if value_type is tuple and len(elements) == 1:
            return f"({elements[0]},)"
        prefix, suffix = _BRACKETS[value_type]
        return _join_elements(prefix, elements, suffix) if elements else repr(value)
    return _format_instance(value, get_name)


def _format_instance(value: Any, get_name: Callable[[Any], str]) -> str:
    value_type = type(value)
    if not value_type.__module__.startswith(("conformance.", "<")) or not hasattr(
        value, "__dict__"
    ):
        raise NotPortableError(f"A value of type {value_type.__name__} has no literal form.")
    if dataclasses.is_dataclass(value) and value_type.__dataclass_params__.init:
        prefix, arguments = f"{get_name(value_type)}(", []
        attributes = {
            field.name: getattr(value, field.name)
            for field in dataclasses.fields(value)
            if field.init and getattr(value, field.name) is not field.default
        }
    else:
        prefix, arguments = f"{get_name(restore_object)}(", [get_name(value_type)]
        attributes = vars(value)
    arguments += (f"{name}={format_literal(item, get_name)}" for name, item in attributes.items())
    return _join_elements(prefix, arguments, ")")


def _join_elements(prefix: str, elements: Iterable[str], suffix: str) -> str:
    elements = list(elements)
    if len(line := f"{prefix}{', '.join(elements)}{suffix}") <= _LINE_WIDTH and "\n" not in line:
        return line
    lines = "".join(f"\n{element}," for element in elements).replace("\n", "\n    ")
    return f"{prefix}{lines}\n{suffix}"
