"""Replay of fuzz findings: the shipped ones, and those passed with `--finding`."""

from collections.abc import Iterator, Mapping

from conformance.harness.contract import MUST, Case, Contract, Scope, each
from conformance.harness.fault_injection import replace_reply
from conformance.harness.gateway import Gateway
from conformance.model import sources
from conformance.model.script import Reply, Text
from conformance.scenarios.execution import run_scenario
from conformance.scenarios.finding import Finding, load_labelled_findings


class _FindingContract(Contract):
    def expand_cases(self, scope: Scope) -> Iterator[Case]:
        cases = super().expand_cases(scope)
        return (
            case for case in cases if case.dialect.name == case.arguments["finding"].plot.dialect
        )


def _select_findings(scope: Scope) -> Mapping[str, Finding]:
    labelled_items = load_labelled_findings(tuple(scope.findings)).items()
    return {
        label: finding for label, finding in labelled_items if finding.plot.wire == scope.wire.name
    }


@each(finding=_select_findings)
async def check_finding(gateway: Gateway, finding: Finding) -> None:
    """In a generated conversation, all content is preserved, and no fault becomes a success."""
    violations = await run_scenario(gateway, finding.plot)

    for error in violations.values():
        raise violations.get(finding.check, error)


REPLAY = _FindingContract(
    id="findings.replay",
    function=check_finding,
    level=MUST,
    why="Real conversations combine features that the other contracts test in isolation.",
    source=(sources.RESPONSES_RESPONSE, sources.CHAT_RESPONSE, sources.MESSAGES_RESPONSE),
    catches=replace_reply(Reply(Text("Other words."))),
)
