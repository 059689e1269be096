"""Signatures on the Chat wire: OpenRouter's `reasoning_details` and Gemini's `extra_content`."""

import msgspec

from reference.model.events import ProviderState
from reference.model.json_codec import decode_json, encode_text, omit_none_values
from reference.model.request import Json, State


class ChatState(msgspec.Struct, omit_defaults=True):
    """The provider fields that must be replayed with an assistant message."""

    host: str  # many vendors share this wire, and each must receive only its own state
    message: Json = {}  # fields for the assistant message
    call: Json = {}  # fields for the call that follows

    def build_event(self) -> ProviderState:
        """Return this state as a neutral event."""
        return ProviderState(encode_text(self))


def read_state(state: State | None, host: str) -> ChatState | None:
    """Decode `state`, or return None if it is invalid or was not issued by `host`."""
    if state is None:
        return None
    try:
        chat_state = decode_json(state.data, ChatState)
    except ValueError:
        return None
    return chat_state if chat_state.host == host else None


def join_details(fragments: list[Json]) -> list[Json]:
    """Join streamed `reasoning_details` `fragments` into the entries that a replay requires."""
    groups: list[list[Json]] = []
    for fragment in fragments:
        last_fragment = groups[-1][-1] if groups else {}
        is_same_entry = all(
            last_fragment.get(key) == fragment.get(key) for key in ("type", "index")
        )
        if (
            groups
            and is_same_entry
            and "data" not in fragment
            and not last_fragment.get("signature")
        ):
            groups[-1].append(fragment)
        else:
            groups.append([fragment])
    entries = []
    for group in groups:
        entry = {key: value for part in group for key, value in omit_none_values(part).items()}
        for key in entry.keys() & {"text", "summary"}:
            entry[key] = "".join(str(part.get(key) or "") for part in group)
        entries.append(entry)
    return entries
