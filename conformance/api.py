"""The public API for custom contracts and tests, documented in docs/extending.md."""

from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_failed,
    expect_no_success,
    expect_refused,
    expect_requests,
)
from conformance.harness.contract import MUST, SHOULD, contract, each
from conformance.harness.gateway import Gateway
from conformance.harness.turn import Turn
from conformance.inventory.custom_fields import probe_field
from conformance.model.answer import Usage
from conformance.model.capabilities import Can
from conformance.model.conversation import (
    Call,
    Media,
    Named,
    RawItem,
    Tool,
    assistant,
    result,
    system,
    user,
)
from conformance.model.script import (
    Canned,
    CitedText,
    Ending,
    Fault,
    Frame,
    Noise,
    Pause,
    Refusal,
    Reply,
    Split,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
    Until,
)
from conformance.model.search import Search, Source, WebSearch

__all__ = [
    "MUST", "SHOULD", "Call", "Can", "Canned", "CitedText", "Ending", "Fault", "Frame", "Gateway",
    "Media", "Named", "Noise", "Pause", "RawItem", "Refusal", "Reply", "Search", "Source",
    "Split", "Stop", "StreamError", "Text", "Thinking", "Tool", "ToolCall", "Turn", "Until",
    "Usage", "WebSearch", "assistant", "contract", "each", "expect", "expect_calls",
    "expect_completed", "expect_equal", "expect_failed", "expect_no_success", "expect_refused",
    "expect_requests", "probe_field", "result", "system", "user",
]  # fmt: skip
