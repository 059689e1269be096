"""Install wireproof from a wheel and from git, and run the suite outside the checkout."""

import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
REQUIRED_PREFIXES = (
    "conformance/py.typed",
    "reference/py.typed",
    "conformance/targets/built_in/reference.toml",
    "cassettes/anthropic/",
)


def build_wheel(directory: Path) -> Path:
    """Build the wheel in `directory`, and exit if its contents are wrong."""
    command = [
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--quiet",
        "--no-deps",
        "-w",
        directory,
        CHECKOUT,
    ]
    subprocess.run(command, check=True)
    (wheel,) = directory.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    for prefix in REQUIRED_PREFIXES:
        if not any(name.startswith(prefix) for name in names):
            sys.exit(f"The wheel lacks {prefix}.")
    if test_files := [name for name in names if "tests" in Path(name).parts]:
        sys.exit(f"The wheel contains the test file {test_files[0]}.")
    return wheel


def install_and_run(source: str, directory: Path) -> None:
    """Install `source` in a new virtual environment at `directory`, and run the suite."""
    venv.create(directory, with_pip=True)
    subprocess.run([directory / "bin/pip", "install", "--quiet", source], check=True)
    subprocess.run([directory / "bin/wireproof", "run", "--strict"], check=True, cwd=directory)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        temporary_directory = Path(name)
        install_and_run(str(build_wheel(temporary_directory)), temporary_directory / "from-wheel")
        install_and_run(f"git+{CHECKOUT.as_uri()}", temporary_directory / "from-git")
