"""Consistency of docs/matrix.md with the baselines of the built-in third-party targets."""

import re
from pathlib import Path

import pytest

from conformance.report.baseline import Baseline

CHECKOUT = Path(__file__).parents[1]
PAGE_TEXT = (CHECKOUT / "docs/matrix.md").read_text()
BASELINE_PATHS = sorted((CHECKOUT / "conformance/targets/baselines").glob("*.txt"))


def find_case_ids(target_pattern):
    """Return the case id of each fault row whose target name matches `target_pattern`."""
    return re.findall(rf"\| `wireproof run {target_pattern} -k '([^']+)'` \|", PAGE_TEXT)


@pytest.mark.parametrize("baseline_path", BASELINE_PATHS, ids=lambda path: path.stem)
def test_listed_faults_are_in_baseline(baseline_path):
    case_ids = find_case_ids(baseline_path.stem)

    assert case_ids
    assert len(case_ids) == len(set(case_ids))
    assert set(case_ids) <= Baseline(baseline_path).reasons.keys()


def test_fault_total_equals_row_count():
    total_match = re.search(r"(\d+) distinct `must` faults.*?and (\d+) more", PAGE_TEXT)

    assert sum(map(int, total_match.groups())) == len(find_case_ids(r"\S+"))
