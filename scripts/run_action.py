"""The run step of `action.yml`: converts the action's inputs to a `wireproof run` command."""

import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from conformance.cli import main


def build_arguments(environment: Mapping[str, str], report_directory: Path) -> list[str]:
    """Return the arguments of `wireproof` for the inputs in `environment`.

    The JSON, JUnit and HTML reports are written to `report_directory`.
    """
    arguments = ["run", f"--markdown={environment['GITHUB_STEP_SUMMARY']}"]
    for option, suffix in {"json": "json", "junit": "xml", "html": "html"}.items():
        arguments.append(f"--{option}={report_directory / f'report.{suffix}'}")
    if baseline := environment["INPUT_BASELINE"]:
        arguments.append(f"--baseline={baseline}")
    if target := environment["INPUT_TARGET"]:
        arguments.append(target)
    try:
        return arguments + shlex.split(environment["INPUT_ARGUMENTS"])
    except ValueError as error:
        print(f"The input `arguments` is invalid: {error}.", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    # Without this check, the action would test the reference and report a pass.
    if not (os.environ["INPUT_TARGET"] or "--url" in os.environ["INPUT_ARGUMENTS"]):
        print("Set the input `target`, or pass `--url` in `arguments`.", file=sys.stderr)
        sys.exit(2)
    output_directory = Path(os.environ["RUNNER_TEMP"], "wireproof-report")
    output_directory.mkdir(exist_ok=True)
    main(build_arguments(os.environ, output_directory), prog_name="wireproof")
