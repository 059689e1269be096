import hashlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = sorted([*ROOT.glob("conformance/**/*.proto"), *ROOT.glob("reference/**/*.proto")])


@pytest.mark.parametrize("suffix", [".py", ".pyi"])
@pytest.mark.parametrize("source", SOURCES, ids=lambda path: str(path.relative_to(ROOT)))
def test_compiled_output_is_current_and_supports_older_runtimes(source, suffix):
    output = source.with_name(f"{source.stem}_pb2{suffix}").read_text()

    assert hashlib.sha256(source.read_text().encode()).hexdigest() in output, "run tox -e protos"
    assert "runtime_version" not in output
