"""JSON encoding and decoding."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec

from reference.model.errors import build_invalid_request_error, build_malformed_error

encode = msgspec.json.Encoder().encode

_HIGH_SURROGATE = rb"\\u[dD][89abAB][0-9a-fA-F]{2}"
_LOW_SURROGATE = rb"\\u[dD][c-fC-F][0-9a-fA-F]{2}"
# An escaped backslash and a complete pair match first, so only lone surrogates are captured.
_SURROGATES_PATTERN = re.compile(
    rb'\\\\|%s%s|(%s)(?=")|(%s)|(%s)'
    % (_HIGH_SURROGATE, _LOW_SURROGATE, _HIGH_SURROGATE, _HIGH_SURROGATE, _LOW_SURROGATE)
)
_REPLACEMENT_ESCAPE = rb"\ufffd"


_get_decoder: Callable[[Any], msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)


def encode_text(value: object) -> str:
    """Return `value` as JSON text."""
    return encode(value).decode()


def omit_none_values(fields: dict[str, Any]) -> dict[str, Any]:
    """Return `fields` without the entries whose value is None."""
    return {name: value for name, value in fields.items() if value is not None}


def repair_surrogates(data: bytes) -> bytes:
    """Replace lone surrogates in `data`, which JavaScript clients leave in truncated strings."""
    return _SURROGATES_PATTERN.sub(
        lambda match: _REPLACEMENT_ESCAPE if match.lastindex else match[0], data
    )


def decode_json[T](data: bytes | str | msgspec.Raw, value_type: type[T]) -> T:
    """Decode `data` as `value_type`. Raise `ValueError` or `RecursionError`."""
    try:
        value: T = _get_decoder(value_type).decode(data)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        value = _get_decoder(value_type).decode(
            repair_surrogates(data.encode() if isinstance(data, str) else bytes(data))
        )
    return value


def decode_client_json[T](data: bytes | msgspec.Raw, value_type: type[T], path: str = "") -> T:
    """Decode the client's `data` at field `path` as `value_type`, or raise a 400 `ProxyError`."""
    try:
        value = decode_json(data, value_type)
    except msgspec.ValidationError as error:
        problem, _, location = str(error).partition(" - at `$")
        field = (path + location.rstrip("`")).lstrip(".")
        if match := re.search("missing required field `(.+)`", problem):
            field = f"{field}.{match[1]}".lstrip(".")
        raise build_invalid_request_error(
            f"Invalid `{field or 'body'}`: {problem}.", field or None
        ) from None
    except ValueError as error:
        raise build_invalid_request_error(f"The request body is not valid JSON: {error}.") from None
    except RecursionError:
        raise build_invalid_request_error("The request body is nested too deeply.") from None
    return value


class FrameDecoder[T]:
    """A decoder for the JSON frames of one upstream response."""

    __slots__ = ("_decode", "_pending_high_surrogate")

    def __init__(self, value_type: type[T]) -> None:
        self._decode = _get_decoder(value_type).decode
        self._pending_high_surrogate = b""

    def decode(self, data: bytes | msgspec.Raw) -> T:
        """Decode the frame `data`. Raise `ProxyError` if it is malformed."""
        try:
            try:
                value: T = self._decode(data)
            except msgspec.DecodeError:
                value = self._decode(_SURROGATES_PATTERN.sub(self._rejoin_surrogates, bytes(data)))
        except (ValueError, RecursionError) as error:
            raise build_malformed_error(error) from None
        return value

    def _rejoin_surrogates(self, match: re.Match[bytes]) -> bytes:
        """Move a trailing high surrogate to the next delta, which has the low surrogate."""
        if match[1]:
            self._pending_high_surrogate = match[1]
            return b""
        if match[3] and self._pending_high_surrogate:
            pair, self._pending_high_surrogate = self._pending_high_surrogate + match[3], b""
            return pair
        return _REPLACEMENT_ESCAPE if match.lastindex else match[0]


def decode_provider_json[T](data: bytes | msgspec.Raw, value_type: type[T]) -> T:
    """Decode the provider's complete document `data` as `value_type`, or raise `ProxyError`."""
    return FrameDecoder(value_type).decode(data)
