"""Each fault changes a sample of its trigger as reported, and leaves other traffic unchanged."""

import copy
from unittest.mock import ANY

import pytest

from tests.field_faults.catalog import FAULTS
from tests.field_faults.fault import JsonResponse

TEXT = {"type": "text", "text": "a"}
TOOL_USE = {"type": "tool_use", "id": "t", "name": "f", "input": {}}
TOOL_RESULT = {"type": "tool_result", "tool_use_id": "t", "content": "r"}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA=="}}
MESSAGE_ITEM = {"type": "message", "id": "msg_1"}
REASONING_ITEM = {"type": "reasoning", "id": "rs_1"}
FUNCTION_CALL = {"type": "function_call", "arguments": "{}"}
CUSTOM_CALL = {"type": "custom_tool_call", "input": "patch"}
TRUNCATED_RESPONSE = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
FILTERED_RESPONSE = {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}
COMPLETED_RESPONSE = {"status": "completed", "incomplete_details": None}


class StartsWith(str):
    __hash__ = str.__hash__

    def __eq__(self, other):
        return other.startswith(self)


def build_request(*blocks):
    return {"messages": [{"content": list(blocks)}]}


def build_block_start(index, block):
    return {"type": "content_block_start", "index": index, "content_block": block}


def build_block_stop(index):
    return {"type": "content_block_stop", "index": index}


def build_text_delta(text):
    return {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}


def build_message_stream(stop_reason, *blocks):
    starts = [build_block_start(index, block) for index, block in enumerate(blocks)]
    return [*starts, {"type": "message_delta", "delta": {"stop_reason": stop_reason}}]


def build_chunk(**delta):
    return {"choices": [{"delta": delta}]}


def build_call_chunk(index, arguments=""):
    return build_chunk(tool_calls=[{"index": index, "function": {"arguments": arguments}}])


def build_completion(finish_reason, **message):
    return JsonResponse(200, {"choices": [{"finish_reason": finish_reason, "message": message}]})


def build_usage(prompt_tokens, cached_tokens, reasoning_tokens):
    usage = {
        "prompt_tokens": prompt_tokens,
        "prompt_tokens_details": {"cached_tokens": cached_tokens},
        "completion_tokens_details": {"reasoning_tokens": reasoning_tokens},
    }
    return {"usage": usage}


def build_event(name, **fields):
    return {"type": f"response.{name}", **fields}


# Fault name: (trigger, expected result, traffic without the trigger).
# A list is a sequence of payloads.
SAMPLES = {
    "skip-block-index": (
        [build_block_start(0, TEXT), build_block_start(1, TOOL_USE), build_block_stop(1)],
        [
            build_block_start(0, TEXT),
            build_block_stop(1),
            build_block_start(2, TOOL_USE),
            build_block_stop(2),
        ],
        [build_block_start(0, TOOL_USE), build_block_stop(0)],
    ),
    "report-stop-sequence-as-end-turn": (
        [
            {"stop_reason": "stop_sequence", "stop_sequence": "X"},
            {"delta": {"stop_reason": "stop_sequence"}},
        ],
        [
            {"stop_reason": "end_turn", "stop_sequence": None},
            {"delta": {"stop_reason": "end_turn", "stop_sequence": None}},
        ],
        [{"stop_reason": "max_tokens"}],
    ),
    "end-turn-after-text-and-tool-use": (
        build_message_stream("tool_use", TEXT, TOOL_USE),
        build_message_stream("end_turn", TEXT, TOOL_USE),
        build_message_stream("tool_use", TOOL_USE),
    ),
    "report-truncated-call-as-tool-use": (
        build_message_stream("max_tokens", TOOL_USE),
        build_message_stream("tool_use", TOOL_USE),
        build_message_stream("max_tokens", TEXT),
    ),
    "zero-streamed-input-tokens": (
        [
            {"type": "message_start", "message": {"usage": {"input_tokens": 9}}},
            {"type": "message_delta", "usage": {"input_tokens": 9, "output_tokens": 2}},
        ],
        [
            {"type": "message_start", "message": {"usage": {"input_tokens": 0}}},
            {"type": "message_delta", "usage": {"output_tokens": 2}},
        ],
        [build_text_delta("a")],
    ),
    "drop-whitespace-deltas": (
        [build_text_delta(text) for text in ("a", " ", "\n\n", "b")],
        [build_text_delta(text) for text in ("a", "b")],
        [build_text_delta("Hello, ")],
    ),
    "replace-error-with-empty-message": (
        JsonResponse(401, {"type": "error", "error": {"message": "Invalid key."}}),
        JsonResponse(
            401,
            dict.fromkeys(("id", "role", "model", "stop_sequence", "usage"), ANY)
            | {"type": "message", "content": [], "stop_reason": "end_turn"},
        ),
        JsonResponse(200, {"content": [TEXT]}),
    ),
    "drop-string-system-prompt": ({"system": "a"}, {}, {"system": [TEXT]}),
    "drop-text-beside-tool-result": (
        build_request(TOOL_RESULT, TEXT),
        build_request(TOOL_RESULT),
        build_request(TEXT, TOOL_USE),
    ),
    "drop-text-beside-tool-use": (
        build_request(TEXT, TOOL_USE),
        build_request(TOOL_USE),
        build_request(TOOL_RESULT, TEXT),
    ),
    "drop-image-blocks": (build_request(IMAGE, TEXT), build_request(TEXT), build_request(TEXT)),
    "omit-delta-role": (
        [build_chunk(role="assistant", content="")],
        [build_chunk(content="")],
        [{"choices": []}],
    ),
    "index-calls-by-content-block": (
        [
            build_chunk(content="a"),
            build_chunk(content="b"),
            build_call_chunk(0),
            build_call_chunk(1),
        ],
        [
            build_chunk(content="a"),
            build_chunk(content="b"),
            build_call_chunk(1),
            build_call_chunk(2),
        ],
        [build_chunk(content=""), build_call_chunk(0), build_call_chunk(1)],
    ),
    "regenerate-chunk-ids": ([{"id": "1"}], [{"id": StartsWith("chatcmpl-")}], [{"error": {}}]),
    "stream-empty-arguments": (
        [build_call_chunk(0), build_call_chunk(0, "{}")],
        [build_call_chunk(0), build_call_chunk(0)],
        [build_call_chunk(0, fragment) for fragment in ('{"a":', "{}", "}")],
    ),
    "leave-tool-use-untranslated": (
        build_completion("tool_calls", tool_calls=[{"id": "t"}]),
        build_completion("tool_use"),
        build_completion("stop", content="a"),
    ),
    "fail-on-truncated-reasoning": (
        build_completion("length", content=None, reasoning_content="a"),
        JsonResponse(500, {"error": ANY}),
        build_completion("length", content="a"),
    ),
    "miscount-prompt-tokens": (
        [build_usage(100, 30, 5)],
        [build_usage(75, 30, 5)],
        [build_usage(100, 0, 0)],
    ),
    "drop-reasoning-content": (
        [build_chunk(reasoning_content="a"), build_completion("stop", reasoning_content="a").body],
        [build_chunk(), build_completion("stop").body],
        [build_chunk(content="a")],
    ),
    "drop-zero-temperature": ({"temperature": 0.0}, {}, {"temperature": 0.5}),
    "ignore-max-completion-tokens": (
        {"max_completion_tokens": 64000},
        {"max_tokens": 32000},
        {"max_tokens": 64000},
    ),
    "leave-reasoning-item-incomplete": (
        [
            build_event("reasoning_summary_text.done", item_id="rs_1", text="a"),
            build_event("output_item.done", item=REASONING_ITEM),
            build_event("completed", response={"output": [REASONING_ITEM, MESSAGE_ITEM]}),
        ],
        [
            build_event("reasoning_summary_text.done", item_id="rs_1", text=""),
            build_event(
                "output_item.done",
                item={"id": "rs_1", "type": "message", "status": "completed", "content": []},
            ),
            build_event("completed", response={"output": [MESSAGE_ITEM]}),
        ],
        [build_event("output_item.done", item=REASONING_ITEM)],
    ),
    "use-chat-id-for-message-item": (
        [build_event("completed", response={"output": [MESSAGE_ITEM]})],
        [
            build_event(
                "completed", response={"output": [MESSAGE_ITEM | {"id": StartsWith("chatcmpl-")}]}
            )
        ],
        [build_event("output_item.done", item=MESSAGE_ITEM)],
    ),
    "omit-incomplete-details": (
        [TRUNCATED_RESPONSE],
        [TRUNCATED_RESPONSE | {"incomplete_details": None}],
        [COMPLETED_RESPONSE],
    ),
    "complete-truncated-response": (
        [TRUNCATED_RESPONSE, build_event("incomplete", response=TRUNCATED_RESPONSE)],
        [COMPLETED_RESPONSE, build_event("completed", response=COMPLETED_RESPONSE)],
        [FILTERED_RESPONSE],
    ),
    "drop-non-streaming-function-calls": (
        JsonResponse(200, {"output": [MESSAGE_ITEM, FUNCTION_CALL]}),
        JsonResponse(200, {"output": [MESSAGE_ITEM]}),
        JsonResponse(400, {"error": {}}),
    ),
    "omit-sequence-numbers": (
        [build_event("created", sequence_number=0)],
        [build_event("created")],
        [build_event("created")],
    ),
    "convert-custom-call-to-function-call": (
        [
            build_event("custom_tool_call_input.delta"),
            {"item": CUSTOM_CALL},
            {"output": [CUSTOM_CALL]},
        ],
        [{"item": FUNCTION_CALL}, {"output": [FUNCTION_CALL]}],
        [{"item": FUNCTION_CALL | {"arguments": '{"a":1}'}}],
    ),
    "omit-cached-tokens": (
        [{"usage": {"input_tokens": 9, "input_tokens_details": {"cached_tokens": 5}}}],
        [{"usage": {"input_tokens": 9}}],
        [build_event("created", response={"usage": None})],
    ),
    "drop-text-format": (
        {"text": {"format": {"type": "json_object"}}},
        {"text": {}},
        {"text": {"verbosity": "low"}},
    ),
}


def apply_fault(fault, sample):
    if fault.stage in ("request", "response"):
        result = copy.deepcopy(sample)
        fault.mutate(result)
        return result
    state_arguments = [{}] if fault.stage == "event" else []
    results = []
    for payload in map(copy.deepcopy, sample):
        replacement = fault.mutate(payload, *state_arguments)
        results += [payload] if replacement is None else replacement
    return results


@pytest.mark.parametrize("name", FAULTS)
def test_fault_changes_trigger_as_reported(name):
    trigger, expected, _ = SAMPLES[name]
    assert apply_fault(FAULTS[name], trigger) == expected != trigger


@pytest.mark.parametrize("name", FAULTS)
def test_fault_leaves_other_traffic_unchanged(name):
    *_, control = SAMPLES[name]
    assert apply_fault(FAULTS[name], control) == control


def test_regenerated_chunk_ids_are_distinct():
    first_chunk, second_chunk = apply_fault(
        FAULTS["regenerate-chunk-ids"], [{"id": "1"}, {"id": "1"}]
    )
    assert first_chunk != second_chunk
