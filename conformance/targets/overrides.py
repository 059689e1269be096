"""Target keys given on the command line, which override or replace a target file."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from conformance.clients import DIALECTS
from conformance.model.errors import SetupError
from conformance.targets.target import Target, build_target, is_secret_header, load_target

_LAUNCHED_URL = "http://127.0.0.1:{{ port }}/v1"
_DEFAULT_MODEL = "{{ route.model }}"
_ATTACH_TIMEOUT_SECONDS = 120
_CONCURRENCY = 8
_SCALAR_KEYS = ("url", "model", "provider_host", "provider_url", "provider_port", "start_timeout")


@dataclass(frozen=True, kw_only=True)
class TargetOverrides:
    """The values of the options that set target keys. `command` is quoted as in a shell."""

    url: str | None = None
    model: str | None = None
    command: str | None = None
    client_key: str | None = None
    headers: Sequence[str] = ()
    provider_host: str | None = None
    provider_url: str | None = None
    provider_port: int | None = None
    start_timeout: float | None = None
    no_isolate: bool = False

    def build_fields(self) -> dict[str, Any]:
        """Return the target keys that are set. Raise `SetupError` if an option is malformed."""
        fields = {
            key: value
            for key in (*_SCALAR_KEYS, "client_key")
            if (value := getattr(self, key)) is not None
        }
        if self.command is not None:
            fields["command"] = _split_command(self.command)
        if self.headers:
            fields["headers"] = dict(map(_parse_header, self.headers))
        return fields | ({"isolate": False} if self.no_isolate else {})

    def format_arguments(self) -> list[str]:
        """Return the options as arguments, with a placeholder for each value that can be secret."""
        options = [(key, getattr(self, key)) for key in (*_SCALAR_KEYS, "command")]
        if self.client_key:
            options.append(("client_key", _mask_secret(self.client_key, "KEY")))
        options += (
            (
                "header",
                f"{name}: {_mask_secret(value, 'VALUE') if is_secret_header(name) else value}",
            )
            for name, value in map(_parse_header, self.headers)
        )
        arguments = [
            argument
            for key, value in options
            if value is not None
            for argument in (f"--{key.replace('_', '-')}", str(value))
        ]
        return arguments + (["--no-isolate"] if self.no_isolate else [])


def resolve_target(
    name_or_path: str | None,
    overrides: TargetOverrides,
    wires: Sequence[str],
    dialects: Sequence[str],
) -> Target:
    """Load `name_or_path` with `overrides`, or build a target from the options if it is None."""
    fields = overrides.build_fields()
    if name_or_path is not None:
        return load_target(name_or_path, fields)
    if not wires:
        raise SetupError(
            "Without a target file, --wire must name the provider API that the gateway calls, "
            "as in --wire openai-chat."
        )
    command = fields.get("command")
    defaults = {
        "name": Path(command[0]).name if command else _get_host_name(fields["url"]),
        "url": _LAUNCHED_URL,
        "model": _DEFAULT_MODEL,
        "wires": list(dict.fromkeys(wires)),
        "dialects": list(dialects or DIALECTS),
        "concurrency": _CONCURRENCY,
    }
    if not command:
        defaults["start_timeout"] = _ATTACH_TIMEOUT_SECONDS
    return build_target(defaults | fields, path=None)


def _mask_secret(value: str, placeholder: str) -> str:
    return value if "{{" in value else placeholder


def _get_host_name(url: str) -> str:
    with suppress(ValueError):
        return urlsplit(url).netloc.rpartition("@")[2] or "gateway"
    return "gateway"


def _split_command(command: str) -> list[str]:
    try:
        arguments = shlex.split(command)
    except ValueError as error:
        raise SetupError(f"--command is not quoted as in a shell: {error}.") from None
    if not arguments:
        raise SetupError("The gateway's command is empty. Give it after `--`.")
    return arguments


def _parse_header(header: str) -> tuple[str, str]:
    name, separator, value = header.partition(":")
    if not separator:
        raise SetupError("--header has no colon. Write it like this: --header 'NAME: VALUE'")
    return name.strip(), value.strip()
