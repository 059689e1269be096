"""The two requests of a tool loop, in the form in which a profile's client sends them."""

from fnmatch import fnmatchcase
from typing import Any, assert_never

from conformance.client_profiles.profiles import ClientProfile
from conformance.clients import DIALECTS
from conformance.clients.base import Dialect
from conformance.harness.turn import Turn
from conformance.inventory.samples import get_history_key
from conformance.model.answer import Answer
from conformance.model.conversation import Item, Prompt, RawItem, result
from conformance.model.http import Response
from conformance.model.json_data import Json, as_objects, get_path, omit_none, parse_json


def create_dialect(profile: ClientProfile) -> Dialect:
    """Return the dialect of `profile`, with its query and without the suite's default fields."""
    base_dialect = DIALECTS[profile.dialect]
    base_class: Any = type(base_dialect)

    class ProfileDialect(base_class):  # type: ignore[misc]
        def build_path(self, model: str, *, stream: bool) -> str:
            return base_dialect.build_path(model, stream=stream) + profile.query

        def build_body(self, prompt: Prompt) -> Json:
            return omit_none(model=base_dialect.build_body(prompt).get("model"))

        def generate_conversation_headers(self) -> dict[str, str]:
            return {}

        def predict_client_action(self, response: Response, answer: Answer) -> str | None:
            # The dialect's prediction describes only Codex.
            is_codex = profile.name == "codex"
            return base_dialect.predict_client_action(response, answer) if is_codex else None

    return ProfileDialect()


def build_first_body(profile: ClientProfile, model: str, question: str, token: str) -> Json:
    """Render the request of `profile` for `model`, with `question` and the case's `token`."""
    text = profile.request.replace("{question}", f"{question} (ref {token})")
    body: Json = parse_json(text.replace("{token}", token))
    for pattern, overrides in profile.model_overrides.items():
        if fnmatchcase(model, pattern):
            body = omit_none(**body | parse_json(overrides))
    return body


def build_second_body(profile: ClientProfile, turn: Turn, output: str) -> Json:
    """Return the request that follows `turn`, with `output` as the result of its only call."""
    history_key = get_history_key(profile.dialect)
    # The dialect needs the call in the history to serialize its result.
    items: list[Item] = [*map(RawItem, turn.replay_items), result(turn.executable_calls[0], output)]
    result_item = DIALECTS[profile.dialect].build_body(Prompt(items))[history_key][-1]
    is_block = profile.dialect == "messages"
    (result_item["content"][-1] if is_block else result_item).update(profile.result_fields)
    replay_items = [item | profile.message_fields for item in _build_replay_items(profile, turn)]
    body = turn.prompt.extra
    return body | {history_key: [*body[history_key], *replay_items, result_item]}


def _build_replay_items(profile: ClientProfile, turn: Turn) -> list[Json]:
    match profile.replay:
        case "streamed":
            return list(turn.replay_items)
        case "final-output":
            outputs = (get_path(event.body, "response", "output") for event in turn.events[::-1])
            return as_objects(next(filter(None, outputs), None)) or list(turn.replay_items)
        case "references":
            return [_build_reference(item) for item in turn.replay_items]
        case "think-tags":
            return [_convert_reasoning_to_think_tags(item, turn) for item in turn.replay_items]
        case "no-reasoning":
            return [_remove_reasoning(item) for item in turn.replay_items]
        case _:
            assert_never(profile.replay)


def _omit_keys(item: Json, *keys: str) -> Json:
    return {key: value for key, value in item.items() if key not in keys}


def _build_reference(item: Json) -> Json:
    if item["type"] == "function_call" or "id" not in item:
        return _omit_keys(item, "id")
    return {"type": "item_reference", "id": item["id"]}


def _convert_reasoning_to_think_tags(item: Json, turn: Turn) -> Json:
    if item["type"] == "reasoning":
        return {"role": "assistant", "content": f"<think>\n{turn.reasoning}\n</think>"}
    return _omit_keys(item, "id")


def _remove_reasoning(message: Json) -> Json:
    if "parts" in message:
        return message | {"parts": [part for part in message["parts"] if not part.get("thought")]}
    return _omit_keys(message, "reasoning_content")
