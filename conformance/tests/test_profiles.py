"""The profile contracts that a target claims."""

import pytest
from msgspec.structs import replace

from conformance.model.errors import SetupError
from conformance.runner.planning import check_profile, get_skip_reason
from conformance.runner.run import Options, Run

CHECKPOINT_ID, KIRO_ID = "cursor.checkpoint-is-reused", "kiro-accounts.refused-in-stream"


@pytest.fixture(scope="module")
def run():
    return Run(Options(wires=["cursor", "kiro"]))


@pytest.mark.parametrize(
    ("profile", "expected_ids"),
    [
        ([], []),
        (["cursor"], [CHECKPOINT_ID]),
        ([KIRO_ID], [KIRO_ID]),
        (["opencodex"], [CHECKPOINT_ID, KIRO_ID]),
        (["reference"], [CHECKPOINT_ID, KIRO_ID]),
    ],
)
def test_profile_selects_claimed_contracts(run, profile, expected_ids):
    target = replace(run.target, profile=profile)
    check_profile(target, run.contracts.values())

    cases = (run.list_cases(run.contracts[name])[0] for name in (CHECKPOINT_ID, KIRO_ID))
    runnable_cases = (case for case in cases if not get_skip_reason(case, target, isolated=True))

    assert [case.contract.id for case in runnable_cases] == expected_ids


def test_profile_with_unshipped_contract_id_is_rejected(run):
    target = replace(run.target, profile=["cursor.local-shell"])

    with pytest.raises(SetupError, match=r"the profile 'cursor\.local-shell' is unknown"):
        check_profile(target, run.contracts.values())
