"""Attribution of stream grammar violations to the gateway, for live runs and captures."""

from collections.abc import Iterable, Sequence

from conformance.clients.base import Grammar
from conformance.codecs import sse
from conformance.harness.turn import Turn
from conformance.model.answer import Violation
from conformance.model.json_data import as_string

# The contract that reports the violations of each rule.
GRAMMAR_CONTRACT_IDS: dict[str, str] = {rule: f"grammar.{rule}" for rule in Grammar} | {
    Grammar.FINAL: "grammar.final-output"
}
# A stream may fail at any event, so only these rules apply to an interrupted stream.
_PREFIX_RULES = (
    Grammar.LIFECYCLE,
    Grammar.PARTS,
    Grammar.INDEXES,
    Grammar.IDENTITY,
    Grammar.SEQUENCE,
)
# A stream that is generated from a document in the same protocol inherits these fields from it.
_DOCUMENT_RULES = (Grammar.IDENTITY, Grammar.SHAPE, Grammar.TERMINAL, Grammar.USAGE)


def find_gateway_violations(
    turn: Turn, upstream_bodies: Iterable[bytes], *, is_interrupted: bool
) -> dict[str, Violation]:
    """Return the first violation of each grammar rule in `turn`, keyed by contract id.

    Omit each violation that the gateway may have relayed from one of `upstream_bodies`.
    """
    violations: dict[str, Violation] = {}
    for violation in turn.violations:
        if not is_interrupted or violation.rule in _PREFIX_RULES:
            violations.setdefault(GRAMMAR_CONTRACT_IDS[violation.rule], violation)
    inherited_rules = {
        rule
        for body in (upstream_bodies if violations else ())
        for rule in _list_inherited_rules(body, turn)
    }
    return {
        contract_id: violation
        for contract_id, violation in violations.items()
        if violation.rule not in inherited_rules
    }


def describe_rule(rule: str) -> str:
    """Return the `expected` text of a failure of the grammar `rule`."""
    return f"a stream that satisfies the {rule} rule"


def _list_inherited_rules(upstream_body: bytes, turn: Turn) -> Sequence[Grammar]:
    """Return the rules that `turn` may violate because it relays `upstream_body`."""
    if not sse.is_stream(upstream_body):
        return _DOCUMENT_RULES if turn.dialect.parse_body(upstream_body).items else ()
    events = turn.dialect.parse_events(upstream_body)
    answer = turn.dialect.parse_stream(events)
    shared_types = _collect_event_types(events) & _collect_event_types(turn.events)
    is_same_protocol = shared_types or answer.items or answer.status != "cut"
    return list(Grammar) if is_same_protocol and turn.dialect.find_violations(events) else ()


def _collect_event_types(events: Iterable[sse.Event]) -> set[str]:
    return {as_string(event.type or event.body.get("object")) for event in events} - {""}
