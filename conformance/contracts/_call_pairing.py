"""The pairing of tool calls with their results in an upstream request."""

from conformance.harness.assertions import expect
from conformance.harness.gateway import Gateway
from conformance.model.capabilities import Can
from conformance.model.conversation import Call, Prompt, Result


def _pair_calls(prompt: Prompt) -> list[tuple[Call, Result]]:
    """Pair the calls and results of `prompt` as providers do: by id, name, then position."""
    pending_calls: list[Call] = []
    pairs = []
    for item in prompt.items:
        if isinstance(item, Call):
            pending_calls.append(item)
        elif isinstance(item, Result) and pending_calls:
            id_matches = [call for call in pending_calls if call.id and call.id == item.call_id]
            name_matches = [call for call in pending_calls if call.name == item.name]
            call = (id_matches or name_matches or pending_calls)[0]
            pending_calls.remove(call)
            pairs.append((call, item))
    return pairs


def expect_paired(gateway: Gateway, prompt: Prompt, *expected_pairs: tuple[Call, str]) -> None:
    """Assert that `prompt` pairs each call in `expected_pairs` with its result text."""
    if Can.CALL_HISTORY not in gateway.wire.capabilities:
        for _, text in expected_pairs:
            expect(text in prompt.all_text, f"the result {text!r}", prompt.all_text)
        return
    pairs = _pair_calls(prompt)
    actual = [
        (call.name, call.arguments, tool_result.name, tool_result.text)
        for call, tool_result in pairs
    ]
    expect(
        len(prompt.calls) == len(prompt.results) == len(expected_pairs),
        f"{len(expected_pairs)} calls",
        actual,
    )
    for call, text in expected_pairs:
        is_paired = any(
            name.endswith(call.name)
            and result_name in ("", name)
            and arguments == call.arguments
            and text in output
            for name, arguments, result_name, output in actual
        )
        expect(is_paired, f"{call.name} {call.arguments} with the result {text!r}", actual)
