"""Cursor: credentials, HTTP/1.1 failures and model names."""

from conformance.codecs import connect
from conformance.contracts.profile.cursor.cursor import HTTP1_SETUP
from conformance.contracts.wires._cursor import CURSOR_SCOPE, EditRun, get_run, intercept_first_run
from conformance.harness.assertions import (
    expect_completed,
    expect_equal,
    expect_failed,
    expect_refused,
)
from conformance.harness.contract import PROFILE, contract, each
from conformance.harness.fault_injection import (
    DuplicateRequests,
    Rewrite,
    SetStatus,
)
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import (
    QUESTION,
    expect_status,
    fetch_models,
    get_client_model_name,
)
from conformance.model.http import Request
from conformance.model.legs import Leg
from conformance.model.script import Canned, Ending, Pause, Reply, Text
from conformance.wires.base import Setup
from conformance.wires.cursor import APPEND_PATH, MODELS_PATH
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.reply import encode_server_message
from tests.reference_contracts.cursor._cursor import DEFAULT_SETUP

_HTTP1_SETUP = Setup("own-pair", HTTP1_SETUP.settings)


@contract(
    "cursor.token-is-a-bearer",
    level=PROFILE,
    why="Credentials with another scheme are intended for another server, such as a front proxy.",
    setup=Setup("own-keyless", {"apiKey": ""}),
    catches=SetStatus(403),
    **CURSOR_SCOPE,
)
@each(scheme=["Basic", "Token"])
async def check_bearer_scheme(gateway: Gateway, scheme: str) -> None:
    """Without `apiKey` or a client Bearer token, the status is 401."""
    headers = {"authorization": f"{scheme} c2VjcmV0", "x-api-key": gateway.client_key}

    turn = await gateway.attempt(QUESTION, headers=headers)

    expect_refused(turn, "apiKey")
    expect_status(turn, 401)


def _reject_append(gateway: Gateway, sequence_number: int) -> None:
    def is_target_append(request: Request) -> bool:
        is_route_append = request.bearer_token == gateway.route.key and request.path == APPEND_PATH
        append = connect.parse_message(pb.Append, request.body) if is_route_append else None
        return append is not None and append.number == sequence_number

    gateway.serve_auxiliary(
        is_target_append, connect.build_unary_error(403, "permission_denied", "No.")
    )


@contract(
    "cursor.refused-append",
    level=PROFILE,
    why=(
        "A rejected run request would hang the turn, but later appends are normally rejected "
        "once a run ends."
    ),
    setup=_HTTP1_SETUP,
    catches=SetStatus(502),
    own_route=True,
    is_mostly_idle=True,
    **CURSOR_SCOPE,
)
async def check_rejected_append(gateway: Gateway) -> None:
    """On HTTP/1.1, only a rejection of the first `BidiAppend` fails the turn."""
    _reject_append(gateway, 1)
    reply = Reply(encode_server_message(kv=pb.Kv(id=900, get=pb.Blob())), Pause(0.2), Text("Cold."))
    expect_completed(await gateway.ask(QUESTION, upstream=reply), "Cold.")

    _reject_append(gateway, 0)
    with intercept_first_run(
        gateway, Canned(200, {"content-type": connect.STREAM_TYPE}, [Ending.SILENCE])
    ):
        expect_status(await gateway.attempt(QUESTION), 403)


@contract(
    "cursor.pair-is-not-retried",
    level=PROFILE,
    why="Once the response starts the run is in progress, and a rejection would only recur.",
    setup=_HTTP1_SETUP,
    catches=DuplicateRequests(),
    own_route=True,
    **CURSOR_SCOPE,
)
@each(failure=["reset", "refusal"])
async def check_no_http1_retry(gateway: Gateway, failure: str) -> None:
    """On HTTP/1.1, nothing is retried once `RunSSE` has returned a status."""
    if failure == "reset":
        turn = await gateway.ask(QUESTION, upstream=[Reply(Ending.RESET), DEFAULT_REPLY])
    else:
        with intercept_first_run(gateway, connect.build_unary_error(503, "unavailable", "Later.")):
            turn = await gateway.attempt(QUESTION)

    expect_failed(turn)


@contract(
    "cursor.listed-names",
    level=PROFILE,
    why="The model list must contain the names that the gateway accepts, without duplicates.",
    setup=Setup("own-list", {"liveModels": True}),
    catches=Rewrite(Leg.TO_CLIENT, "auto-cost", "default"),
    restarts_gateway=True,
    **CURSOR_SCOPE,
)
async def check_listed_names(gateway: Gateway) -> None:
    """`default` is listed as the four `auto` names, and Grok's variants as `grok-4.5`."""
    ids = ["claude-9", "default", "", "cursor-grok-4.5-low", "cursor-grok-4.5-high", "gpt-9"]
    listing = connect.build_unary_response(
        pb.Models(models=[pb.ModelDetails(id=name) for name in ids])
    )
    gateway.serve_auxiliary(
        lambda request: (request.path, request.bearer_token) == (MODELS_PATH, gateway.route.key),
        listing,
    )
    await gateway.restart()  # discard any cached model list

    prefix, model_ids = get_client_model_name(gateway, ""), await fetch_models(gateway)

    names = [name.removeprefix(prefix) for name in model_ids if name.startswith(prefix)]
    routers = ["auto", "auto-cost", "auto-balance", "auto-intelligence"]
    expect_equal("the models", names, ["claude-9", *routers, "grok-4.5", "gpt-9"])


@contract(
    "cursor.model-fields",
    level=PROFILE,
    why="A run has two model fields, and only `requested_model` has parameters.",
    setup=DEFAULT_SETUP,
    catches=EditRun(lambda run: run.requested_model.MergeFrom(pb.RequestedModel(id="gpt-4"))),
    **CURSOR_SCOPE,
)
@each(
    case={
        "plain": ("composer-2", None, ("composer-2", "")),
        "router": ("auto-cost", None, ("default", "default")),
        "grok": ("grok-4.5", None, ("cursor-grok-4.5-high", "")),
        "grok-without-effort": ("grok-4.5", "none", ("cursor-grok-4.5-low", "")),
        "grok-fast": ("grok-4.5-fast", None, ("", "grok-4.5")),
    }
)
async def check_model_fields(
    gateway: Gateway, case: tuple[str, str | None, tuple[str, str]]
) -> None:
    """A model with parameters is sent in `requested_model`.

    Only the router also sets `model_details`.
    """
    model, effort, ids = case

    run = get_run(
        await gateway.ask(QUESTION, model=get_client_model_name(gateway, model), effort=effort)
    )

    expect_equal("the ids", (run.request.model_details.id, run.request.requested_model.id), ids)
