"""Model capabilities from the table and from model lists, and recovery from provider errors."""

from conformance.contracts.wires.model_requirements import BINDING_MODEL_SETUP
from conformance.harness.assertions import expect_completed, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, SetHeader, SetStatus
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    Translation,
    expect_fields,
    expect_status,
)
from conformance.model.conversation import user
from conformance.model.json_data import Json
from conformance.model.legs import Leg
from conformance.model.script import Fault, Refusal, Response, build_json_response
from conformance.wires.base import Setup

_DISABLED_THINKING_FIELDS = {"thinking.type": "disabled", "reasoning_effort": None}
_IMAGE_OPTIONS: Json = {"items": [user(QUESTION, RED_IMAGE)]}
_SUPPORTED, _UNSUPPORTED = {"supported": True}, {"supported": False}


def _build_effort_row(model: str, effort: str, expected_effort: str | None) -> Translation:
    return Translation(model, {"effort": effort}, {"reasoning_effort": expected_effort})


_VENDOR_ROWS = {
    "openai": [
        _build_effort_row("gpt-5-mini", "none", "minimal"),
        _build_effort_row("gpt-6-astra", "none", "low"),
        _build_effort_row("gpt-4.1", "medium", None),
        _build_effort_row("unlisted", "none", "none"),
    ],
    "groq": [
        _build_effort_row("llama-3.3-70b-versatile", "medium", None),
        _build_effort_row("openai/gpt-oss-120b", "xhigh", "high"),
        _build_effort_row("qwen/qwen3-32b", "none", "none"),
        _build_effort_row("qwen/qwen3-32b", "medium", None),
        _build_effort_row("unlisted", "xhigh", "xhigh"),
    ],
    "mistral": [
        _build_effort_row("mistral-medium-latest", "medium", "high"),
        _build_effort_row("codestral-latest", "medium", None),
    ],
    "deepseek": [
        Translation("deepseek-flash", {"effort": "none"}, _DISABLED_THINKING_FIELDS),
        Translation("deepseek-flash", _IMAGE_OPTIONS, {"messages.0.content.1.type": "image_url"}),
    ],
    "moonshot": [
        Translation("kimi-k2.6", {"effort": "none"}, _DISABLED_THINKING_FIELDS),
        _build_effort_row("kimi-k3", "none", "low"),
        Translation("kimi-k3", {"temperature": 1, "top_p": 0.95}, {"top_p": None}),
    ],
}


@contract(
    "capabilities.table",
    level=PROFILE,
    why="A model rejects an effort that it lacks, and uses its default if the effort is omitted.",
    catches=DropKey(Leg.TO_PROVIDER, "reasoning_effort"),
    wires=["openai-chat"],
    dialects=RESPONSES,
)
@each(setup={name: Setup(f"own-table-{name}", {"vendor": name}) for name in _VENDOR_ROWS})
async def check_table(gateway: Gateway, setup: Setup) -> None:
    """A listed model receives only the options that it accepts, and any other the client's."""
    for row in _VENDOR_ROWS[setup.settings["vendor"]]:
        await row.check_translation(gateway)


_ANTHROPIC_ENTRY = {
    "max_tokens": 77_000,
    "capabilities": {
        "effort": {"low": _SUPPORTED, "high": _SUPPORTED, "xhigh": _UNSUPPORTED},
        "thinking": {"types": {"adaptive": _SUPPORTED, "enabled": _UNSUPPORTED}},
    },
}
# By wire: the cursor parameter, the first page, the second page, and a request for its model.
_PAGED_LISTS: dict[str, tuple[str, Json, Json, Translation]] = {
    "anthropic": (
        "after_id",
        {"data": [{"id": "first"}], "has_more": True, "last_id": "first"},
        {"data": [{"id": "second", **_ANTHROPIC_ENTRY}]},
        Translation(
            "second", {"effort": "xhigh"}, {"output_config.effort": "high", "max_tokens": 77_000}
        ),
    ),
    "openai-chat": (
        "after_id",
        {"data": [{"id": "first"}], "has_more": True, "last_id": "first"},
        {"data": [{"id": "second", "capabilities": {"reasoning": False, "vision": True}}]},
        Translation("second", {"effort": "high"}, {"reasoning_effort": None, "model": "second"}),
    ),
    "google": (
        "pageToken",
        {"nextPageToken": "a+b"},
        {
            "models": [
                {
                    "name": "models/second",
                    "outputTokenLimit": 500,
                    "supportedGenerationMethods": ["generateContent"],
                }
            ]
        },
        Translation("second", {"max_tokens": 900}, {"generationConfig.maxOutputTokens": 500}),
    ),
}


@contract(
    "capabilities.model-list",
    level=PROFILE,
    why="A provider's model list is more recent than any table.",
    catches=Rewrite(Leg.TO_PROVIDER, '"second"|77000|500', "1"),
    wires=list(_PAGED_LISTS),
    dialects=RESPONSES,
    setup=Setup("own-paged-list", {"liveModels": True}, "{provider}/paged-{route}"),
    restarts_gateway=True,
)
async def check_model_list(gateway: Gateway) -> None:
    """The capabilities on any page of a fetched model list apply to later requests."""
    cursor_name, first_page, second_page, row = _PAGED_LISTS[gateway.wire.name]
    prefix = f"/paged-{gateway.route.name}/"
    gateway.serve_auxiliary(
        lambda request: (
            request.method == "GET" and prefix in request.path and cursor_name not in request.query
        ),
        build_json_response(first_page),
    )
    gateway.serve_auxiliary(
        lambda request: prefix in request.path and cursor_name in request.query,
        build_json_response(second_page),
    )
    await gateway.restart()  # discard any cached model list
    await gateway.send_request("GET", "models")

    await row.check_translation(gateway)


@contract(
    "capabilities.none-fallback",
    level=PROFILE,
    why="Agents disable reasoning for auxiliary requests, even on a model without an effort field.",
    catches=SetStatus(400),
    wires=["openai-chat", "openai-responses"],
    dialects=["messages"],
    setup=Setup("own-unlisted", model="unlisted"),
)
async def check_none_fallback(gateway: Gateway) -> None:
    """If the provider rejects the effort `none`, the request is sent again without an effort."""
    rejection = Refusal(Fault.INVALID, "Unsupported parameter: 'reasoning_effort'.")

    turn = await gateway.ask(
        QUESTION, extra={"thinking": {"type": "disabled"}}, upstream=[rejection, DEFAULT_REPLY]
    )

    expect_completed(turn)
    expect_equal(
        "the efforts", [request.prompt.effort for request in turn.upstream], ["none", None]
    )


@contract(
    "anthropic.unbound-thinking",
    level=PROFILE,
    why="Codex changes the tool list after a tool search, and cannot set `block_binding`.",
    catches=DropKey(Leg.TO_PROVIDER, "block_binding"),
    wires=["anthropic"],
    dialects=RESPONSES,
    setup=BINDING_MODEL_SETUP,
)
async def check_unbound_thinking(gateway: Gateway) -> None:
    """After a failed prefix check, the request is sent again with `drop_block` and its beta."""
    rejection = Refusal(Fault.INVALID, "The block is bound to a different conversation.")

    turn = await gateway.ask(QUESTION, upstream=[rejection, DEFAULT_REPLY])

    expect_completed(turn)
    upstream_request = turn.upstream_request
    expect_fields(
        upstream_request.body, {"thinking.block_binding.prefix_mismatch_behavior": "drop_block"}
    )
    betas = upstream_request.request.headers.get("anthropic-beta")
    expect_equal("the betas", betas, "thinking-binding-controls-2026-08-01")


@contract(
    "errors.transient-delay",
    level=PROFILE,
    why="Without `Retry-After`, Codex stops on a 429, and skips its stream retries on an overload.",
    catches=SetHeader(Leg.TO_CLIENT, "retry-after", None),
    wires=["openai-chat"],
    dialects=RESPONSES,
)
@each(
    case={
        "overload": (Refusal(Fault.OVERLOADED), 503, "server_is_overloaded"),
        "in-flight-budget": (
            build_json_response(
                {
                    "error": {
                        "code": 402,
                        "message": "This request would exceed your available credits.",
                        "metadata": {"limit_source": "openrouter_in_flight_budget"},
                    }
                },
                402,
            ),
            429,
            "rate_limit_exceeded",
        ),
    }
)
async def check_transient_delay(gateway: Gateway, case: tuple[Response, int, str]) -> None:
    """An overload and OpenRouter's in-flight 402 are retryable errors with `Retry-After`."""
    response, status, code = case

    turn = await gateway.ask(QUESTION, upstream=response)

    expect_status(turn, status, code)
    expect_equal("Retry-After", turn.response.headers.get("retry-after"), "1")
