"""The protocol-independent request model. Dialects serialize a `Prompt`; wires parse one."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from conformance.model.json_data import Json, dumps, parse_json
from conformance.model.search import WebSearch

Role = Literal["system", "developer", "user", "assistant"]


@dataclass(frozen=True)
class Media:
    """An image or a document, inline as base64."""

    media_type: str
    data: str

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.data}"

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")


@dataclass(frozen=True)
class RemoteImage:
    """An image referenced by URL."""

    url: str


Part = str | Media | RemoteImage


def parse_media_url(url: str) -> Media | RemoteImage:
    """Parse `url` as inline `Media` if it is a base64 data URL, or else as a `RemoteImage`."""
    prefix, separator, data = url.partition(";base64,")
    if separator and prefix.startswith("data:"):
        return Media(prefix.removeprefix("data:"), data)
    return RemoteImage(url)


@dataclass(frozen=True)
class Content:
    """A sequence of text and media parts."""

    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))


@dataclass(frozen=True)
class Message(Content):
    """A conversation message."""

    role: Role
    phase: str | None = None


@dataclass(frozen=True)
class Result(Content):
    """A tool result. `name` is set on wires that pair results with calls by name."""

    call_id: str
    is_error: bool = False
    name: str = ""


def generate_call_id() -> str:
    """Generate a unique call id. Gateways cache calls by id, so cases must not share one."""
    return f"call_{secrets.token_hex(8)}"


@dataclass(frozen=True)
class Call:
    """A tool call. `arguments` is the parsed JSON object, or else the raw text."""

    name: str
    arguments: Any
    id: str = field(default_factory=generate_call_id)
    signature: str | None = None
    namespace: str | None = None
    kind: Literal["function", "custom", "tool_search"] = "function"
    is_complete: bool = True

    @property
    def arguments_text(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else dumps(self.arguments)


def parse_arguments(text: str) -> Any:
    """Parse `text` as a JSON object, or return it unchanged if it is not one."""
    value = parse_json(text)
    return value if isinstance(value, dict) else text


@dataclass(frozen=True)
class ReasoningBlock:
    """A reasoning block. A redacted block has empty `text` and its data in `signature`."""

    text: str
    signature: str | None = None
    redacted: bool = False


@dataclass(frozen=True)
class RawItem:
    """A history item or tool in the client dialect's format, sent unmodified."""

    body: Json


Item = Message | Call | Result | ReasoningBlock | RawItem


@dataclass(frozen=True)
class Tool:
    """A function tool declaration."""

    name: str
    description: str = ""
    schema: Json = field(default_factory=lambda: {"type": "object", "properties": {}})
    strict: bool | None = None


@dataclass(frozen=True)
class Named:
    """The tool choice that forces one tool."""

    name: str


@dataclass(frozen=True)
class AllowedTools:
    """The tool choice that permits only some of the declared tools."""

    names: tuple[str, ...]


ToolChoice = Literal["auto", "none", "required"] | Named | AllowedTools


@dataclass(frozen=True)
class History:
    """A sequence of conversation items, with accessors by item type."""

    items: Sequence[Item] = ()

    @property
    def messages(self) -> list[Message]:
        return [item for item in self.items if isinstance(item, Message)]

    @property
    def calls(self) -> list[Call]:
        return [item for item in self.items if isinstance(item, Call)]

    @property
    def results(self) -> list[Result]:
        return [item for item in self.items if isinstance(item, Result)]

    @property
    def reasoning_blocks(self) -> list[ReasoningBlock]:
        return [item for item in self.items if isinstance(item, ReasoningBlock)]

    @property
    def media(self) -> list[Media]:
        contents = (item for item in self.items if isinstance(item, Content))
        return [part for item in contents for part in item.parts if isinstance(part, Media)]

    @property
    def all_text(self) -> str:
        """The text of all messages and tool results, in order."""
        return "\n".join(item.text for item in self.items if isinstance(item, Content))

    def said_by(self, *roles: Role) -> str:
        """Return the text of the messages that have one of `roles`, joined by newlines."""
        return "\n".join(message.text for message in self.messages if message.role in roles)


@dataclass(frozen=True)
class Prompt(History):
    """One request.

    `effort` is a label, or "on" for a wire that has only a flag or a token budget. `extra` and
    `headers` override the dialect's body fields and headers. A header with an empty value is
    omitted.
    """

    instructions: str | None = None
    tools: Sequence[Tool | RawItem] = ()
    tool_choice: ToolChoice | None = None
    web_search: WebSearch | None = None
    parallel_calls: bool | None = None
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    stop: Sequence[str] = ()
    effort: str | None = None
    schema: Json | None = None
    json_mode: bool = False
    stream: bool = True
    model: str | None = None
    extra: Json = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    store: bool | None = False  # Responses only; None omits the field

    @property
    def functions(self) -> list[Tool]:
        return [tool for tool in self.tools if isinstance(tool, Tool)]

    def find_tool(self, name: str) -> Tool | None:
        """Return the tool that the client declared as `name`, ignoring a gateway's name prefix."""
        matches = [tool for tool in self.functions if tool.name.endswith(name)]
        return min(matches, key=lambda tool: len(tool.name), default=None)


def system(*parts: Part) -> Message:
    """Build a system message from `parts`."""
    return Message(parts, "system")


def developer(*parts: Part) -> Message:
    """Build a developer message from `parts`."""
    return Message(parts, "developer")


def user(*parts: Part) -> Message:
    """Build a user message from `parts`."""
    return Message(parts, "user")


def assistant(*parts: Part) -> Message:
    """Build an assistant message from `parts`."""
    return Message(parts, "assistant")


def result(call: Call, *parts: Part, is_error: bool = False) -> Result:
    """Build the result of `call` from `parts`. `is_error` marks a failed tool execution."""
    return Result(parts, call.id, is_error)
