"""Compile the .proto files given as arguments, or all of them. Run with `tox -e protos`."""

import hashlib
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
# protoc's output rejects any runtime older than protoc, but uses no feature that requires it.
VERSION_CHECK_PATTERN = re.compile(
    r"^from google.protobuf import runtime_version.*\n"
    r"|^_runtime_version.ValidateProtobufRuntimeVersion\([^)]*\)\n"
    r"|^# Protobuf Python Version.*\n",
    re.MULTILINE,
)


def compile_proto(source: Path) -> None:
    """Generate the `_pb2.py` and `_pb2.pyi` files for `source`, headed by its digest."""
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--python_out=.", "--pyi_out=."]
    subprocess.run([*protoc, source.relative_to(ROOT)], cwd=ROOT, check=True)
    digest = hashlib.sha256(source.read_text().encode()).hexdigest()
    heading = f"# Made by `tox -e protos` from {source.name}, {digest}.\n# mypy: ignore-errors\n"
    for suffix in (".py", ".pyi"):
        output = source.with_name(f"{source.stem}_pb2{suffix}")
        output.write_text(heading + VERSION_CHECK_PATTERN.sub("", output.read_text()))


if __name__ == "__main__":
    argument_paths = [Path(argument).resolve() for argument in sys.argv[1:]]
    for path in argument_paths or [
        *ROOT.glob("conformance/**/*.proto"),
        *ROOT.glob("reference/**/*.proto"),
    ]:
        compile_proto(path)
