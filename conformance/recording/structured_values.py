"""Extraction of credentials from structured header and query values."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

_MAX_DEPTH = 32
# A cache key is an identifier that request bodies repeat, and is not a credential.
_SECRET_FIELD_PATTERN = re.compile(
    r"(?i)(authorization|auth|(?<!cache)(?<!cache[_-])key(_?id)?|token|secret|password|passwd"
    r"|credential|signature|sig|jwt)s?$"
)
_PARAMETER_PATTERN = re.compile(
    r"""(?<![\w.-])([\w.-]++)["']?\s*+[=:]\s*+"""
    r"""(?=("(?:[^"\\]|\\.)*+"|'[^']*+'|(?i:bearer |basic )?[^\s,;&"'{}\[\]]{1,4096}+))"""
)
_URL_USER_INFO_PATTERN = re.compile(r"://(?:[^\s/@:]*+:)?([^\s/@]++)@")
_BASE64_JSON_PATTERN = re.compile(r"(?<![\w+/-])(?:ey|ew|W3)[\w+/-]{10,}+")


def find_credentials(value: Any, name: str = "", depth: int = 0) -> Iterator[str]:
    """Yield the credentials nested in `value`, the content of the field `name`.

    Supports JSON, `name=value` lists and URLs, also when percent-encoded or nested in a JSON
    string, and base64-encoded JSON.
    """
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, str):
        if _SECRET_FIELD_PATTERN.search(name):
            yield value
        yield from _find_in_parameters(value)
        fields = [("", document) for document in _decode_documents(value)]
    elif isinstance(value, list):
        fields = [(name, member) for member in value]
    elif isinstance(value, dict):
        fields = list(value.items())
        if isinstance(value.get("name"), str):
            fields.append((value["name"], value.get("value")))
    else:
        return
    for field_name, field_value in fields:
        yield from find_credentials(field_value, field_name, depth + 1)


def _find_in_parameters(text: str) -> Iterator[str]:
    for variant in dict.fromkeys((text, unquote(text))):
        for name, value in _PARAMETER_PATTERN.findall(variant):
            if _SECRET_FIELD_PATTERN.search(name):
                yield _remove_quotes(value)
    yield from map(unquote, _URL_USER_INFO_PATTERN.findall(text))


def _decode_documents(text: str) -> Iterator[Any]:
    """Yield the JSON documents that `text` contains directly, percent-encoded or in base64."""
    for variant in dict.fromkeys((text, unquote(text))):
        if variant.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                # Repeated headers are joined with commas, so they parse as one array.
                yield json.loads(f"[{variant}]")
                return
    for token in _BASE64_JSON_PATTERN.findall(unquote(text)):
        with suppress(ValueError, RecursionError):
            standard_token = token.replace("-", "+").replace("_", "/")
            yield json.loads(base64.b64decode(standard_token + "=" * (-len(token) % 4)))


def _remove_quotes(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value[0] in "\"'" else value
