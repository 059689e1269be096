"""A provider's error reaches the client in a form that triggers the correct client behaviour."""

from conformance.clients.responses import codex
from conformance.contracts._downgrades import select_dialects
from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_failed
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Downgrade, Scope, contract, each
from conformance.harness.fault_injection import (
    DropKey,
    Rewrite,
    SetHeader,
    SetKey,
    SetStatus,
    replace_reply,
)
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import QUESTION, STREAM_MODES, build_partial_text
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.json_data import get_path, parse_json
from conformance.model.legs import Leg
from conformance.model.script import Canned, Fault, Refusal, Reply, StreamError, Text

_ERROR_MESSAGE = "The widget count must be prime."
_INVALID_REQUEST_ERROR = Refusal(Fault.INVALID, _ERROR_MESSAGE)
_RATE_LIMIT_ERROR = Refusal(Fault.RATE_LIMITED, "Rate limit reached.", {"retry-after": "1"})
_GENERIC_MESSAGE_FAULT = Rewrite(Leg.TO_CLIENT, _ERROR_MESSAGE, "All providers failed.")


def _list_permanent_faults(scope: Scope) -> list[Fault]:
    return [
        Fault.INVALID,
        *([Fault.QUOTA_SPENT] if Can.QUOTA_ERROR in scope.wire.capabilities else []),
    ]


def _get_error_message(turn: Turn) -> str:
    return turn.error.message if turn.error else ""


@contract(
    "errors.refusal-fails",
    level=MUST,
    why="An error that is delivered as text enters the history as model output.",
    source=(sources.ERROR_STATUS_AS_SUCCESS, sources.OPENAI_ERRORS),
    requirements=["CORE-7", "CORE-4"],
    catches=replace_reply(Reply(Text(f"Error: {_ERROR_MESSAGE}"))),
    own_route=True,
)
@each(stream=STREAM_MODES)
async def check_upstream_error(gateway: Gateway, stream: bool) -> None:
    """When the provider rejects the request, the turn fails."""
    expect_failed(await gateway.ask(QUESTION, upstream=_INVALID_REQUEST_ERROR, stream=stream))


@contract(
    "errors.every-fault-fails",
    level=MUST,
    why="An unhandled status falls through to success.",
    source=(sources.ERROR_STATUS_AS_SUCCESS, sources.OPENAI_ERRORS),
    requirements=["CORE-7"],
    dialects=RESPONSES,
    after=["errors.refusal-fails"],
    catches=replace_reply(DEFAULT_REPLY),
    own_route=True,
)
@each(fault=[Fault.UNAUTHENTICATED, Fault.FORBIDDEN, Fault.NOT_FOUND, Fault.OVERLOADED])
async def check_each_error_status(gateway: Gateway, fault: Fault) -> None:
    """An invalid key, a permission error, an unknown model and an overload each fail the turn."""
    expect_failed(await gateway.ask(QUESTION, upstream=Refusal(fault)))


@contract(
    "errors.envelope",
    level=SHOULD,
    why="SDKs read the message from this field, and otherwise show the raw body.",
    requirements=["CORE-10"],
    after=["errors.refusal-fails"],
    catches=DropKey(Leg.TO_CLIENT, "message"),
    own_route=True,
)
@each(
    response={
        "json": _INVALID_REQUEST_ERROR,
        "web-page": Canned(502, {"content-type": "text/html"}, [b"<h1>502 Bad Gateway</h1>"]),
    }
)
async def check_error_envelope(gateway: Gateway, response: Refusal | Canned) -> None:
    """An error is JSON with `error.message`, and for Messages with the `type` `error`."""
    turn = await gateway.ask(QUESTION, upstream=response, stream=False)

    is_typed = gateway.dialect.name != "messages" or turn.document.get("type") == "error"
    has_message = isinstance(get_path(turn.document, "error", "message"), str)
    expect(has_message, "JSON with `error.message`", turn.response.body)
    expect(is_typed, 'the top-level field `"type": "error"`', turn.response.body)


@contract(
    "errors.message-kept",
    level=SHOULD,
    why="Without the provider's message, the user cannot correct the request.",
    needs=Can.PUBLIC_ERRORS,
    after=["errors.refusal-fails"],
    catches=_GENERIC_MESSAGE_FAULT,
)
async def check_error_message(gateway: Gateway) -> None:
    """The provider's reason for rejecting a request is in the client's error."""
    turn = await gateway.ask(QUESTION, upstream=_INVALID_REQUEST_ERROR)

    expect(
        _ERROR_MESSAGE in _get_error_message(turn),
        f"an error with {_ERROR_MESSAGE!r}",
        turn.outcome,
    )


@contract(
    "errors.stream-message-kept",
    level=SHOULD,
    why="The user would see that the turn failed, but not the cause.",
    needs=Can.PUBLIC_ERRORS,
    after=["completion.stream-error"],
    catches=_GENERIC_MESSAGE_FAULT,
)
async def check_stream_error_message(gateway: Gateway) -> None:
    """The message of an error inside the stream is in the client's error."""
    reply = Reply(*build_partial_text(), StreamError(_ERROR_MESSAGE, Fault.INVALID))

    turn = await gateway.ask(QUESTION, upstream=reply)

    expect(
        _ERROR_MESSAGE in _get_error_message(turn),
        f"an error with {_ERROR_MESSAGE!r}",
        turn.outcome,
    )


@contract(
    "errors.status-class",
    level=SHOULD,
    why="SDKs retry a 5xx and a 429, but not a 400. The wrong class wastes or loses a turn.",
    after=["errors.refusal-fails"],
    catches=SetStatus(418),
    own_route=True,
)
@each(fault=[Fault.INVALID, Fault.SERVER_ERROR])
async def check_status_class(gateway: Gateway, fault: Fault) -> None:
    """An invalid request stays a 400, and a server error stays a 5xx."""
    turn = await gateway.ask(QUESTION, upstream=Refusal(fault), stream=False)

    expected_statuses = (400, 422) if fault is Fault.INVALID else range(500, 600)
    expect(
        turn.response.status in expected_statuses,
        f"HTTP {expected_statuses[0]} or its class",
        turn.outcome,
    )


@contract(
    "errors.rate-limit-status",
    level=SHOULD,
    why="Clients back off only on a 429.",
    after=["errors.refusal-fails"],
    catches=SetStatus(500),
    own_route=True,
    is_mostly_idle=True,
)
async def check_rate_limit_status(gateway: Gateway) -> None:
    """A persistent rate limit reaches the client as status 429."""
    turn = await gateway.ask(QUESTION, upstream=_RATE_LIMIT_ERROR, stream=False)

    expect(turn.response.status == 429, "HTTP 429", turn.outcome)


@contract(
    "errors.retry-after",
    level=MUST,
    why="Codex does not retry a 429 without this header, and other clients retry too early.",
    source=(sources.LOST_RETRY_AFTER, sources.HTTP_RETRY_AFTER),
    downgrade=Downgrade(
        "The SDKs of these dialects retry a 429 with their own backoff.",
        select_dialects("chat", "messages", "gemini"),
    ),
    needs=Can.RETRY_AFTER,
    after=["errors.refusal-fails"],
    catches=SetHeader(Leg.TO_CLIENT, "retry-after", None),
    own_route=True,
    is_mostly_idle=True,
)
async def check_retry_after(gateway: Gateway) -> None:
    """A 429 that is forwarded to the client keeps its `Retry-After` header."""
    turn = await gateway.ask(QUESTION, upstream=_RATE_LIMIT_ERROR)

    expect_failed(turn)
    has_header = turn.response.status != 429 or "retry-after" in turn.response.headers
    expect(has_header, "a Retry-After header", sorted(turn.response.headers))


@contract(
    "errors.context-overflow",
    level=SHOULD,
    why="Clients compact their history on this error, and resend the same request on any other.",
    needs=Can.OVERFLOW_ERROR,
    after=["errors.refusal-fails"],
    catches=SetKey(Leg.TO_CLIENT, "code", "400"),
    own_route=True,
)
async def check_context_overflow(gateway: Gateway) -> None:
    """A context overflow is reported in the form that the dialect's clients detect."""
    turn = await gateway.ask(QUESTION, upstream=Refusal(Fault.CONTEXT_OVERFLOW))

    if gateway.dialect.name == "messages":
        expect(
            "prompt is too long" in _get_error_message(turn).lower(),
            "'prompt is too long'",
            turn.outcome,
        )
    elif gateway.dialect.name == "gemini":
        # Google has no code for an overflow. Its clients do not retry this status.
        expect_equal("the status", turn.response.status, 400)
    else:
        has_overflow_code = turn.error and turn.error.code == "context_length_exceeded"
        expect(has_overflow_code, "the code context_length_exceeded", turn.outcome)


@contract(
    "errors.fatal-is-final",
    level=SHOULD,
    why="Codex would send a request that cannot succeed up to 30 times.",
    dialects=RESPONSES,
    after=["errors.refusal-fails"],
    catches=SetStatus(500),
    own_route=True,
)
@each(fault=_list_permanent_faults)
async def check_permanent_error(gateway: Gateway, fault: Fault) -> None:
    """An invalid request and an exhausted quota arrive in a form that Codex does not retry."""
    turn = await gateway.ask(QUESTION, upstream=Refusal(fault))

    expect(not codex.would_retry(turn.response, turn), "an error that is final", turn.outcome)


@contract(
    "errors.transient-is-retried",
    level=SHOULD,
    why="Codex would abort a task because of a fault that lasts seconds.",
    dialects=RESPONSES,
    after=["completion.stream-error"],
    catches=SetKey(Leg.TO_CLIENT, "code", "server_is_overloaded"),
    own_route=True,
)
async def check_transient_error(gateway: Gateway) -> None:
    """An overload in mid-stream arrives in a form that Codex retries."""
    reply = Reply(*build_partial_text(), StreamError("Overloaded", Fault.OVERLOADED))

    turn = await gateway.ask(QUESTION, upstream=reply)

    is_retried = codex.would_retry(turn.response, turn)
    expect(is_retried, "an error that Codex retries", turn.outcome, evidence=turn.last_event)


@contract(
    "errors.route-survives",
    level=SHOULD,
    why="One user's invalid request would make the model unavailable to all users.",
    dialects=RESPONSES,
    after=["errors.refusal-fails"],
    catches=replace_reply(_INVALID_REQUEST_ERROR),
    own_route=True,
)
async def check_route_after_invalid_request(gateway: Gateway) -> None:
    """After the provider rejects one request as invalid, the next valid request is served."""
    await gateway.ask(QUESTION, upstream=_INVALID_REQUEST_ERROR)

    expect_completed(await gateway.attempt("And in Bergen?"))


@contract(
    "errors.malformed-request",
    level=SHOULD,
    why="A 5xx makes the client retry a request that cannot succeed.",
    catches=SetStatus(500),
)
async def check_malformed_request(gateway: Gateway) -> None:
    """A request body that is not JSON gets a 4xx with an error in JSON."""
    model = gateway.render_model_name(gateway.route)
    path = gateway.dialect.build_path(model, stream=False).lstrip("/")

    response = await gateway.send_request("POST", path, b'{"model": "half')

    is_rejected = 400 <= response.status < 500 and parse_json(response.body) is not None
    expect(is_rejected, "a 4xx with a JSON body", f"HTTP {response.status}: {response.body!r}")
