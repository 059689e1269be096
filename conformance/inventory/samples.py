"""Rendering of an entry's sample, and its placement in a client request."""

import base64
import secrets
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from conformance.clients.base import Dialect
from conformance.harness.helpers import BLUE_IMAGE, RED_IMAGE
from conformance.inventory.entries import HISTORY_GROUPS, Entry, load_entries
from conformance.model.conversation import Item, Prompt, assistant, generate_call_id, user
from conformance.model.json_data import Json, dumps, parse_json

_HISTORY_KEYS = {"responses": "input", "gemini": "contents"}
_WAV_HEADER = base64.b64decode("UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQAAAAA=")
# The entry that contains a `result` entry, and the property that contains it.
_RESULT_CONTAINERS = {
    "responses": ("item.function_call_output", "output"),
    "messages": ("block.tool_result", "content"),
}


def get_history_key(dialect: str) -> str:
    """Return the body field that contains the conversation in `dialect`."""
    return _HISTORY_KEYS.get(dialect, "messages")


def _build_placeholders(text: str, image_data: str) -> dict[str, str]:
    return {
        "{marker}": text,
        "{png}": image_data,
        "{pdf}": base64.b64encode(f"%PDF-1.4\n% {text}\n%%EOF\n".encode()).decode(),
        "{wav}": base64.b64encode(_WAV_HEADER + text.encode()).decode(),
    }


_CONTEXT_PLACEHOLDERS = _build_placeholders("sample", RED_IMAGE.data)


@dataclass(frozen=True)
class Sample:
    """One instance of the sample of `entry`. Only the entry's own value contains markers."""

    entry: Entry
    marker: str = field(default_factory=lambda: f"mk{secrets.token_hex(5)}")
    call_id: str = field(default_factory=generate_call_id)

    @property
    def value(self) -> Any:
        return self.render_value(self.entry)

    @property
    def markers(self) -> list[str]:
        """The strings that occur in `value` and nowhere else in the conversation."""
        template = dumps(self.entry.value)
        placeholders = _build_placeholders(self.marker, BLUE_IMAGE.data)
        return [text for name, text in placeholders.items() if name in template]

    def render_value(self, entry: Entry) -> Any:
        """Return the value of `entry` with its placeholders replaced."""
        placeholders = _CONTEXT_PLACEHOLDERS
        if entry is self.entry:
            placeholders = _build_placeholders(self.marker, BLUE_IMAGE.data)
        text = dumps(entry.value).replace("{call_id}", self.call_id)
        for name, replacement in placeholders.items():
            text = text.replace(name, replacement)
        return parse_json(text)

    def build_object(self, entry: Entry | None, root: Json | None = None) -> Any:
        """Return `root` with the values of the ancestors of `entry`, and then its own, set."""
        if entry is None:
            return deepcopy(root or {})
        if not entry.path:
            return self.render_value(entry)
        root = container = self.build_object(entry.parent, root)
        for key, next_key in zip(entry.path, entry.path[1:], strict=False):
            if isinstance(key, str) and not isinstance(container.get(key), dict | list):
                container[key] = [None] if isinstance(next_key, int) else {}
            container = container[key]
        for key in entry.options.omit:
            container.pop(key, None)
        container[entry.path[-1]] = self.render_value(entry)
        return root

    def build_body(
        self, dialect: Dialect, prompt: Prompt, *, is_control: bool, is_replay: bool = False
    ) -> Json:
        """Return the body of `prompt` in `dialect`, with the sample added.

        A control request has the sample of the entry's parent instead. With `is_replay`, another
        turn follows the sample.
        """
        options = self.entry.options
        body = dialect.build_body(prompt) | deepcopy(options.body)
        entries = load_entries(dialect.name)
        for name in options.requires:
            body = self._add_entry(entries[name], body)
        entry = self.entry.parent if is_control else self.entry
        if entry is None or entry.is_response or entry.group == "header":
            return body
        history_key = get_history_key(dialect.name)
        preceding_entries, following_entries = (
            [entries[name] for name in names] for names in (options.before, options.after)
        )
        for member in (*preceding_entries, entry, *following_entries):
            body = self._add_entry(member, body)
        items: list[Item] = [assistant("It is cold."), user("And tomorrow?")] if is_replay else []
        if body[history_key][-1].get("role") in ("assistant", "model") or (
            body[history_key][-1].get("type") == "reasoning"
        ):
            items.insert(0, user("Continue."))
        if items:
            body[history_key] += dialect.build_body(Prompt(items))[history_key]
        return body

    def _add_entry(self, entry: Entry, body: Json) -> Json:
        if entry.group == "request":
            request_body: Json = self.build_object(entry, body)
            return request_body
        element, role = self.build_object(entry), entry.options.role
        if entry.group not in HISTORY_GROUPS:
            return body | {"tools": [*body.get("tools", ()), element]}
        group = entry.group
        if group == "result":
            container_name, key = _RESULT_CONTAINERS[entry.protocol]
            container = load_entries(entry.protocol)[container_name]
            element, group = self.build_object(container) | {key: [element]}, container.group
        history_key = get_history_key(entry.protocol)
        history = list(body[history_key])
        if group == "block":
            content_key = "parts" if entry.protocol == "gemini" else "content"
            is_same_message = role != "user" and history[-1].get("role") == role
            blocks = history.pop()[content_key] if is_same_message else []
            element = {"role": role, content_key: [*blocks, element]}
            if entry.protocol == "responses":
                element["type"] = "message"
        return body | {history_key: [*history, element]}
