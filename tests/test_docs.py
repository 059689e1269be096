"""Every command in the README and the docs parses, and those that work offline are run.

A page's shell blocks run in order, in an empty directory. A block whose fence has title="NAME" is
written there as that file. A command with the comment "exits with N" must exit with N.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

import conformance.cli
import reference.cli
from conformance.cli._target_options import LaunchingCommand
from conformance.targets.target import TargetFile, load_target
from conformance.tests.reports.samples import CHECKOUT, build_environment

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]
PROGRAMS = {"wireproof": conformance.cli.main, "wireproof-proxy": reference.cli.main}
# The others serve until they are stopped, call a real provider, or take minutes.
OFFLINE_COMMANDS = {"run", "list", "explain", "init", "config", "matrix", "import", "check"}
FORWARDING_GATEWAY = CHECKOUT / "conformance/tests/harness/forwarding_gateway.py"
# With `--port PORT --upstream URL --key KEY` it forwards requests. Otherwise it is the reference.
GATEWAY_STUB = f"""#!/bin/sh
[ "$3" = --upstream ] && exec {shlex.join([sys.executable, str(FORWARDING_GATEWAY)])} "$2" "$4" "$6"
exec wireproof-proxy serve "$@"
"""
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def parse_fences(page):
    return [token for token in MarkdownIt().parse(page.read_text()) if token.type == "fence"]


def extract_command_lines(fence):
    text = fence.content.replace("\\\n", " ")
    language = fence.info.partition(" ")[0]
    if language == "console":
        return re.findall(r"^\$ (.*)", text, re.MULTILINE)
    if language == "yaml":
        return re.findall(r"run: (wireproof.*)", text)
    return text.splitlines() if language in ("sh", "bash", "shell") else []


def split_command(line):
    """Return the arguments of the first command in `line`, if it is wireproof or pytest."""
    if not (match := re.match(r"\s*(?:\w+=\S* +)*(?:\S*/)?((?:wireproof|pytest)\b.*)", line)):
        return []
    lexer = shlex.shlex(match[1], posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    args = list(lexer)
    return args[
        : next((index for index, argument in enumerate(args) if argument[:1] in "|&;<>"), None)
    ]


def parse_subcommand(args):
    """Return the subcommand in `args`, asserting that it exists and accepts the options."""
    group = PROGRAMS[args[0]]
    command = group.get_command(click.Context(group), args[1])
    assert command, f"There is no {args[0]} {args[1]}."
    context = click.Context(command, help_option_names=["-h", "--help"])
    if isinstance(command, LaunchingCommand) and "--" in args:
        args = args[: args.index("--")]  # the remainder is the gateway's command
    _, extra_args, _ = command.make_parser(context).parse_args(args[2:])
    assert not extra_args, args
    return command


def can_run(args):
    """Return whether `args` needs only the reference and the files that the page has created."""
    if args[0] == "pytest":
        return len(args) > 1 and Path(args[1]).is_file()
    if args[1].startswith("-") or "--help" in args:
        return True
    command = parse_subcommand(args)
    if command.name not in OFFLINE_COMMANDS:
        return False
    try:
        parameters = command.make_context(command.name, args[2:]).params
    except click.BadParameter as error:
        return "does not exist" not in error.message
    if parameters.get("command"):
        return shlex.split(parameters["command"])[0] == "my-gateway"
    if parameters.get("url"):  # requires a gateway that the user has started
        return False
    target = parameters.get("target")
    if target in (None, "reference"):
        return True
    if not Path(target).is_file():
        return False
    return command.name == "config" or (load_target(target).command or [""])[0] == "my-gateway"


@each_page
def test_documented_commands_succeed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    Path("bin").mkdir()
    Path("bin/my-gateway").write_text(GATEWAY_STUB)
    Path("bin/my-gateway").chmod(0o755)
    shutil.copytree(CHECKOUT / "cassettes", "cassettes")
    env = build_environment(tmp_path / "bin", GITHUB_STEP_SUMMARY="summary.md")
    for fence in parse_fences(page):
        if title := re.search(r'title="(.+?)"', fence.info):
            Path(title[1]).write_text(fence.content)
        for line in extract_command_lines(fence):
            args = split_command(line)
            if args and args[0] in (*PROGRAMS, "pytest") and can_run(args):
                # Full runs are tested elsewhere. A later -k on the line overrides this one.
                # --client already selects few cases, and needs all of them.
                short_command = re.sub(
                    r"(\S*/)?wireproof run\b(?!.* --client )", "wireproof run -k basics.text", line
                )
                result = subprocess.run(
                    short_command, shell=True, env=env, capture_output=True, text=True
                )
                exit_code_match = re.search(r"#.*exits with (\d)", line)
                assert result.returncode == int(exit_code_match[1] if exit_code_match else 0), (
                    line,
                    result,
                )


@each_page
def test_links_resolve(page):
    html = MarkdownIt().enable("table").render(page.read_text())
    for link in re.findall(r'<(?:a href|img src)="([^":]+)"', html):
        name, _, anchor = link.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings
            ], link


def test_all_target_keys_are_documented():
    page = (CHECKOUT / "docs/targets.md").read_text()

    assert [key for key in TargetFile.__struct_fields__ if f"| `{key}` |" not in page] == []
