"""The neutral request: what a dialect reads from a client and an adapter writes to a provider.

`reference.pipeline.prepare` establishes these invariants before an adapter receives a request:

- Every tool is a plain function whose name matches `[A-Za-z_][A-Za-z0-9_-]{0,63}` and whose
  schema has an object at its root. Calls in the history use the same names.
- `messages` is not empty and contains no empty text. Adjacent assistant messages are merged.
- An `Assistant` with calls is directly followed by one `ToolResults`, which has one result for
  each call, in the order of the calls. Call ids are unique and come from `Adapter.convert_call_id`.
- Every `State` has the adapter's `issuer`.
"""

from typing import Any, Literal

from msgspec import Struct

from reference.model.capabilities import UNKNOWN_MODEL, Capabilities

Json = dict[str, Any]
Phase = Literal["commentary", "final_answer"]


class Text(Struct, gc=False):
    """A text part."""

    text: str
    phase: Phase | None = None
    cache: Json | None = None  # the client's prompt-cache marker, here and below


class PastSearch(Text):
    """A web search in the history. An adapter receives one only if it has `native_items`."""

    native_items: list[Json] = []  # in the adapter's `search_protocol`


class Media(Struct, gc=False):
    """Either inline (`media_type` and base64 `data`) or remote (`url`)."""

    media_type: str = ""
    data: str = ""
    url: str = ""
    cache: Json | None = None

    @property
    def source_url(self) -> str:
        return self.url or f"data:{self.media_type};base64,{self.data}"


class Image(Media):
    """An image part."""

    detail: str | None = None


class File(Media):
    """A document, audio or video, according to `media_type`."""

    name: str | None = None


Content = Text | Image | File


class State(Struct, frozen=True, array_like=True, gc=False):
    """Opaque data that a provider requires in later requests, such as a signature."""

    issuer: str
    data: str
    redacted: bool = False  # `data` replaces reasoning that the provider withheld


class Reasoning(Struct, array_like=True, gc=False):
    """A reasoning block, and the provider state that signs it."""

    text: str
    state: State | None = None


class ToolCall(Struct, gc=False):
    """A tool call in the history."""

    id: str
    name: str
    arguments: str  # JSON text as the client replayed it; see `tools.get_call_arguments`
    cache: Json | None = None


class ToolResult(Struct, gc=False):
    """The result of the call `call_id`."""

    call_id: str
    parts: list[Content]
    is_error: bool = False
    name: str = ""  # of the tool that was called
    cache: Json | None = None


class System(Struct, gc=False):
    """A system or developer message after the first message of the conversation."""

    parts: list[Text]


class User(Struct, gc=False):
    """A user message."""

    parts: list[Content]
    name: str | None = None


class Assistant(Struct, gc=False):
    """An assistant message."""

    parts: list[Text | Reasoning | ToolCall]

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if type(part) is ToolCall]


class ToolResults(Struct, gc=False):
    """The results of the calls in the preceding assistant message."""

    results: list[ToolResult]


Message = System | User | Assistant | ToolResults
ToolType = Literal["function", "custom", "search", "shell", "local_shell", "apply_patch"]


class Origin(Struct, frozen=True, gc=False):
    """The client-side identity of a tool."""

    name: str
    namespace: str | None = None
    tool_type: ToolType = "function"


class Tool(Struct, gc=False):
    """A function tool, under its upstream name."""

    name: str
    description: str
    parameters: Json
    origin: Origin
    strict: bool | None = None
    cache: Json | None = None


class ToolChoice(Struct, frozen=True, gc=False):
    """Always `auto` when there are no tools. An allowed subset is already applied to the list."""

    mode: Literal["auto", "none", "required", "named"] = "auto"
    name: str = ""

    @property
    def is_forced(self) -> bool:
        return self.mode in ("required", "named")


class OutputFormat(Struct, gc=False):
    """A JSON output format. Without `schema`, any object is valid."""

    schema: Json | None = None
    name: str = "response"
    description: str | None = None
    strict: bool | None = None

    @property
    def described_schema(self) -> Json | None:
        """`schema` with `description` at its root, for a wire that has no separate field."""
        if self.schema is None or not self.description:
            return self.schema
        text = f"{self.description}\n\n{self.schema.get('description', '')}".strip()
        return self.schema | {"description": text}


class WebSearch(Struct, kw_only=True):
    """The client's web search tool, which the provider executes."""

    allowed_domains: list[str] = []
    blocked_domains: list[str] = []
    location: dict[str, str] = {}  # any of city, region, country and timezone
    max_uses: int | None = None
    content_types: list[str] = []  # empty if text results are acceptable
    context_size: str | None = None  # a hint
    is_live: bool = True  # False permits only cached results
    is_forced: bool = False  # the tool choice requires a search
    is_optional: bool = False  # the dialect's clients offer the tool by default
    field_names: dict[str, str] = {}  # the dialect's name for an option, where it differs

    def find_option(self, *names: str) -> str | None:
        """Return the first of the options `names` that differs from its default, or None."""
        defaults = WebSearch()
        return next(
            (name for name in names if getattr(self, name) != getattr(defaults, name)), None
        )


class Request(Struct, kw_only=True):
    """A generation request, independent of dialect and wire."""

    model: str  # without the provider's prefix
    capabilities: Capabilities = UNKNOWN_MODEL  # of `model`
    dialect: str = "responses"
    stream: bool = True
    system: list[Text] = []
    messages: list[Message] = []
    tools: list[Tool] = []
    tool_choice: ToolChoice = ToolChoice()
    web_search: WebSearch | None = None
    parallel_tool_calls: bool | None = None
    format: OutputFormat | None = None

    # None means that the client did not set the parameter.
    max_output_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    stop: list[str] | None = None
    seed: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    logit_bias: dict[str, float] | None = None
    top_logprobs: int | None = None  # 0 requests log probabilities without alternatives

    effort: str | None = None  # none, minimal, low, medium, high, xhigh, max or ultra
    thinking_budget: int | None = None  # a Messages client's token count; `effort` is set too
    hide_reasoning: bool = False  # the writer omits it; an adapter still emits it

    # Hints, which an adapter may ignore.
    verbosity: str | None = None
    service_tier: str | None = None  # None for "auto" and "default"
    cache_key: str | None = None  # empty requests prompt caching without a key
    cache_retention: str | None = None
    user: str | None = None

    compaction: bool = False  # the response must be a summary of the history
    carries_state: bool = True  # whether the client has a field in which to return a `State`
    extra: Json = {}  # unknown fields; empty unless `dialect` is the adapter's native dialect
    headers: dict[str, str] = {}  # the client's, in lower case, without the proxy's client key
