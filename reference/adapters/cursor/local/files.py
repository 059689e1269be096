"""The built-in executor's file operations. They block, so they run in a thread."""

import asyncio
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from reference.adapters.cursor.local import local_pb2 as pb
from reference.adapters.cursor.local.jobs import Job
from reference.adapters.cursor.local.processes import MAX_OUTPUT_BYTES

_MAX_ENTRY_COUNT = 2000
_MAX_SEARCHED_FILE_COUNT = 20_000
_MAX_MATCH_COUNT = 500
_MAX_LINE_LENGTH = 2000


def _read_prefix(path: Path) -> str:
    if path.exists() and not path.is_file():  # a pipe or a device might never end
        raise OSError(f"{path} is not a regular file.")
    with path.open("rb") as file:
        return file.read(MAX_OUTPUT_BYTES).decode(errors="replace")


def read_file(request: pb.Path) -> list[pb.Result]:
    """Return the start of the file at `request.path`."""
    path = Path(request.path)
    text, size_bytes = _read_prefix(path), path.stat().st_size
    success = pb.ReadResult.Success(
        path=request.path,
        content=text,
        lines=len(text.splitlines()),
        size=size_bytes,
        truncated=size_bytes > MAX_OUTPUT_BYTES,
    )
    return [pb.Result(read=pb.ReadResult(success=success))]


def write_file(request: pb.Write) -> list[pb.Result]:
    """Write the file at `request.path`, creating its parent directories."""
    path, data = Path(request.path), request.data or request.text.encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    success = pb.WriteResult.Success(
        path=request.path, lines=len(data.splitlines()), size=len(data)
    )
    return [pb.Result(write=pb.WriteResult(success=success))]


def delete_file(request: pb.Path) -> list[pb.Result]:
    """Delete the file at `request.path`."""
    path = Path(request.path)
    size_bytes = path.lstat().st_size
    path.unlink()
    success = pb.DeleteResult.Success(path=request.path, deleted=request.path, size=size_bytes)
    return [pb.Result(delete=pb.DeleteResult(success=success))]


def list_directory(request: pb.Path) -> list[pb.Result]:
    """List the directory at `request.path`."""
    path = Path(request.path).absolute()
    root = pb.LsResult.Node(path=str(path), listed=True)
    for entry in sorted(path.iterdir())[:_MAX_ENTRY_COUNT]:
        if entry.is_dir():
            root.directories.add(path=str(entry))
        else:
            root.files.add(name=entry.name)
    root.file_count = len(root.files)
    return [pb.Result(ls=pb.LsResult(success=pb.LsResult.Success(root=root)))]


def search_files(request: pb.Grep) -> list[pb.Result]:
    """Search the files under `request.path` for `request.pattern`."""
    lines: dict[str, list[pb.GrepResult.Line]] = {}
    for file, line in islice(_find_matches(request), _MAX_MATCH_COUNT):
        lines.setdefault(file, []).append(line)
    mode = request.output_mode or "content"
    success = pb.GrepResult.Success(pattern=request.pattern, path=request.path, output_mode=mode)
    workspace = success.workspaces[str(Path(request.path).absolute())]
    if mode == "count":
        workspace.counts.files, workspace.counts.matches = len(lines), sum(map(len, lines.values()))
        for file, matches in lines.items():
            workspace.counts.counts.add(file=file, count=len(matches))
    elif mode == "files_with_matches":
        workspace.files.CopyFrom(pb.GrepResult.Files(files=list(lines), total=len(lines)))
    else:
        file_results = [
            pb.GrepResult.FileLines(file=file, lines=file_lines)
            for file, file_lines in lines.items()
        ]
        workspace.content.CopyFrom(pb.GrepResult.Content(files=file_results))
    return [pb.Result(grep=pb.GrepResult(success=success))]


def _find_matches(request: pb.Grep) -> Iterator[tuple[str, pb.GrepResult.Line]]:
    pattern = re.compile(request.pattern, re.IGNORECASE if request.ignore_case else 0)
    for path in islice(_walk_files(Path(request.path)), _MAX_SEARCHED_FILE_COUNT):
        with suppress(OSError):
            text = _read_prefix(path) if path.match(request.glob.removeprefix("**/") or "*") else ""
            for line_number, line in enumerate([] if "\0" in text else text.splitlines(), 1):
                if pattern.search(line):
                    yield (
                        str(path),
                        pb.GrepResult.Line(number=line_number, text=line[:_MAX_LINE_LENGTH]),
                    )


def _walk_files(root: Path) -> Iterator[Path]:
    root.stat()  # a missing path is an error, not a search without matches
    if root.is_file():
        yield root
    for directory, subdirectories, names in os.walk(root):
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        yield from (Path(directory, name) for name in sorted(names))


def _wrap_in_thread(job: Callable[[Any], list[pb.Result]]) -> Job:
    return lambda request: asyncio.to_thread(job, request)


HANDLERS = {
    "read": _wrap_in_thread(read_file),
    "write": _wrap_in_thread(write_file),
    "delete": _wrap_in_thread(delete_file),
    "ls": _wrap_in_thread(list_directory),
    "grep": _wrap_in_thread(search_files),
}
