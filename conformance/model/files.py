"""Reading and writing user files, with errors that include the path."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

import msgspec

from conformance.model.errors import SetupError


def read_text(path: Path) -> str:
    """Return the UTF-8 text of `path`. Raise `SetupError` if it cannot be read."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def check_writable(path: Path) -> None:
    """Create the parent directory of `path`. Raise `SetupError` if `path` is not writable."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        is_denied = not os.access(path if path.exists() else path.parent, os.W_OK)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror} ({error.filename}).") from None
    if is_denied:
        raise SetupError(f"Cannot write {path}: Permission denied.")


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise `SetupError` if any of `outputs` is unwritable, repeated or among `inputs`."""
    used_paths = {path.resolve() for path in inputs}
    for path in outputs:
        if path.resolve() in used_paths:
            raise SetupError(f"Cannot write {path}: this command already uses that file.")
        used_paths.add(path.resolve())
        check_writable(path)


def write_text(path: Path, text: str) -> None:
    """Write `text` to `path` as UTF-8. Raise `SetupError` on failure."""
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None


def serialize_report(report: msgspec.Struct) -> str:
    """Serialize `report` as one line of JSON."""
    return msgspec.json.encode(report).decode() + "\n"


def write_atomically(path: Path, data: bytes) -> None:
    """Write `data` to `path` through a temporary file. Raise `SetupError` on failure."""
    temporary_path = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary_path.write_bytes(data)
            temporary_path.replace(path)
        finally:
            temporary_path.unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None
