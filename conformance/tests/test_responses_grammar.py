"""Harmless variations that the Responses grammar accepts, and their harmful counterparts."""

import pytest

from conformance.clients import DIALECTS
from conformance.clients.base import Grammar
from conformance.codecs import sse


def find_violated_rules(item, *item_events):
    """Return the rules violated by a stream with `item_events` and then `item` as done."""
    response = {"id": "resp_1", "status": "completed", "output": [item]}
    events = [
        {"type": "response.created", "response": {"id": "resp_1"}},
        *item_events,
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]
    location = {"output_index": 0, "item_id": item["id"]}
    stream = sse.parse_events(b"".join(sse.encode_event(event | location) for event in events))
    return {violation.rule for violation in DIALECTS["responses"].find_violations(stream)}


def test_only_compaction_item_may_omit_added_event():
    compaction_item = {"id": "cmp_1", "type": "compaction", "encrypted_content": "x"}
    message_item = {"id": "msg_1", "type": "message", "role": "assistant", "content": []}

    assert not find_violated_rules(compaction_item)
    assert Grammar.LIFECYCLE in find_violated_rules(message_item)


@pytest.mark.parametrize(("arguments", "is_violation"), [("{}", False), ('{"a": 1}', True)])
def test_empty_delta_matches_only_empty_arguments(arguments, is_violation):
    call = {"id": "fc_1", "type": "function_call", "call_id": "call_1", "name": "f"}

    violated_rules = find_violated_rules(
        call | {"arguments": arguments},
        {"type": "response.output_item.added", "item": call},
        {"type": "response.function_call_arguments.delta", "delta": ""},
    )

    assert (Grammar.DELTAS in violated_rules) is is_violation
