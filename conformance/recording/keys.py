"""Credential detection by field name, by format, or by previously collected value."""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from urllib.parse import quote_from_bytes

Span = tuple[int, int]

# A shorter value also occurs in ordinary text, so it is masked only in a named field.
MIN_SECRET_BYTES = 8
_MAX_SECRET_BYTES = 16 << 10

# The name of a header, a query parameter or an environment variable.
SECRET_NAME_PATTERN = re.compile(
    r"(?i)(authorization|auth|key|token|secret|password|credentials?|signature|sig|jwt)$"
)
# Each pattern that scans a body begins with a literal, which `re` finds many times faster.
_NAME_SUFFIXES = (
    b"key token secret password passwd jwt authorization credential credentials cookie sig"
)
# A value in JSON, in JSON within a string (as in a tool's arguments), or in a URL's query.
_NAMED_VALUE_PATTERNS = [
    re.compile(
        b"(?P<suffix>%s)" % suffix + rb'(?:"\s{0,8}:\s{0,8}"((?:[^"\\]++|\\.)++)'
        rb'|\\{1,7}"\s{0,8}:\s{0,8}\\{1,7}"([^"]*[^"\\])'
        rb"|=(?P<query>[\w.~%+/$-]{8,}))"
    )
    for suffix in _NAME_SUFFIXES.split()
]
_FIELD_NAME_PATTERN = re.compile(rb'["?&]([\w-]*)$')
_MAX_NAME_BYTES = 64
# These names are also used for map keys, cache keys and output tokens.
_AMBIGUOUS_NAME_PATTERN = re.compile(rb"(?:key|token|sig)$")
_UNAMBIGUOUS_NAME_PATTERN = re.compile(
    rb"(?:(?:api|access|secret|private|license|subscription)[_-]?key"
    rb"|(?:access|refresh|id|session|auth|authorization|bearer|api|security)[_-]?token)$"
)
_KEY_LIKE_VALUE_PATTERN = re.compile(rb"(?=\D*\d)[\w.~+/=$-]{20,}")
_KEY_FORMATS = [
    re.compile(rb"%s(?:(?<![\w-]%s)|(?<=\\[nrt]%s))%s" % (prefix, prefix, prefix, remainder))
    for prefix, remainder in {
        rb"sk-": rb"[\w-]{20,}",
        rb"gsk_": rb"\w{20,}",
        rb"xai-": rb"\w{20,}",
        rb"hf_": rb"[A-Za-z0-9]{30,}",
        rb"gh": rb"[opsu]_[A-Za-z0-9]{30,}",
        rb"github_pat_": rb"\w{30,}",
        rb"AIza": rb"[\w-]{35}",
        rb"ya29\.": rb"[\w.-]{20,}",
        rb"AKIA": rb"[A-Z0-9]{16}\b",
        rb"ASIA": rb"[A-Z0-9]{16}\b",
        rb"eyJ": rb"[\w-]{8,}+\.eyJ[\w-]++\.[\w-]*",
        rb"devin-session-token\$": rb"[\w.-]{8,}",
        rb"Bearer ": rb"((?=[^\s\d]{0,40}\d)[\w.~+/=$-]{16,})",
        rb"-----BEGIN ": rb"[A-Z ]{0,20}PRIVATE KEY-----([A-Za-z0-9+/=\s\\]{20,})",
    }.items()
]
# Placeholders such as "ollama" and "required", and the output of scrubbing.
_PLACEHOLDER_PATTERN = re.compile(rb"[a-z]{,15}|\d{,15}|[*]+|(Bearer |Basic )?SCRUBBED")


def find_secret_spans(text: bytes) -> Iterator[Span]:
    """Yield the spans of `text` that have a credential's field name or format."""
    lowercase_text = text.lower()
    for pattern in _NAMED_VALUE_PATTERNS:
        for match in filter(_is_secret, pattern.finditer(lowercase_text)):
            yield match.span(match.lastindex or 0)
    for pattern in _KEY_FORMATS:
        for match in pattern.finditer(text):
            yield match.span(match.lastindex or 0)


def _is_secret(match: re.Match[bytes]) -> bool:
    name_match = _FIELD_NAME_PATTERN.search(
        match.string, max(0, match.start() - _MAX_NAME_BYTES), match.start()
    )
    if not name_match or bool(match["query"]) == name_match[0].startswith(b'"'):
        return False
    name = name_match[1] + match["suffix"]
    if not _AMBIGUOUS_NAME_PATTERN.search(name) or _UNAMBIGUOUS_NAME_PATTERN.search(name):
        return True
    return not name_match[1] and bool(
        match["query"] or _KEY_LIKE_VALUE_PATTERN.fullmatch(match[match.lastindex or 0])
    )


class SecretIndex:
    """The set of known credentials. Search time is independent of their number."""

    def __init__(self) -> None:
        self._secrets: set[bytes] = set()
        self._lengths_by_prefix: dict[bytes, set[int]] = {}

    def add_secret(self, secret: bytes) -> None:
        """Add `secret` in all encodings, unless it is a placeholder or of unusable length."""
        if secret in self._secrets or _PLACEHOLDER_PATTERN.fullmatch(secret):
            return
        for encoding in (
            _list_encodings(secret) if MIN_SECRET_BYTES <= len(secret) <= _MAX_SECRET_BYTES else ()
        ):
            self._secrets.add(encoding)
            if encoding[:MIN_SECRET_BYTES] not in self._lengths_by_prefix:
                vars(self).pop("_prefix_pattern", None)
            self._lengths_by_prefix.setdefault(encoding[:MIN_SECRET_BYTES], set()).add(
                len(encoding)
            )

    def add_credential(self, value: str) -> None:
        """Add the key contained in the header `value`, such as "Bearer KEY"."""
        for credential in value.encode(errors="replace").split(b", "):
            scheme, _, token = credential.strip().rpartition(b" ")
            self.add_secret(token)
            # Devin's "Basic KEY-KEY" is not base64.
            if token[len(token) // 2 :] == b"-" + token[: len(token) // 2]:
                self.add_secret(token[: len(token) // 2])
            elif scheme.lower() == b"basic":
                with suppress(ValueError):
                    name, _, password = base64.b64decode(token).partition(b":")
                    self.add_secret(password or name)

    def find_spans(self, text: bytes) -> Iterator[Span]:
        """Yield the spans of `text` that contain a known credential."""
        offset = 0
        while self._secrets and (match := self._prefix_pattern.search(text, offset)):
            start, offset = match.start(), match.start() + 1
            for length in self._lengths_by_prefix[match[0]]:
                if text[start : start + length] in self._secrets:
                    yield start, min(start + length, len(text))

    @cached_property
    def _prefix_pattern(self) -> re.Pattern[bytes]:
        return re.compile(_build_trie_pattern(sorted(self._lengths_by_prefix)))


def _list_encodings(secret: bytes) -> set[bytes]:
    """Return `secret` as encoded in text, in a URL, in base64 and by various JSON encoders."""
    return {
        secret,
        quote_from_bytes(secret, safe="").encode(),
        base64.b64encode(secret).rstrip(b"="),
        secret.replace(b"/", rb"\/"),
        secret.replace(b"=", rb"\u003d"),
        secret.replace(b"\\", b"\\\\").replace(b'"', b'\\"'),
        secret.replace(b"+", rb"\u002B"),
    }


def _build_trie_pattern(prefixes: Iterable[bytes]) -> bytes:
    """Build a pattern for sorted, equal-length `prefixes` that tests each byte once."""
    branches = [
        re.escape(first_byte) + _build_trie_pattern([prefix[1:] for prefix in group])
        for first_byte, group in groupby(prefixes, lambda prefix: prefix[:1])
        if first_byte
    ]
    return b"".join(branches) if len(branches) < 2 else b"(?:%s)" % b"|".join(branches)
