"""Google: tokens, projects, locations, and retries of transient errors."""

import re
import time
from collections.abc import Callable, Sequence
from urllib.parse import parse_qs

from conformance.contracts.profile.google.google import (
    CODE_ASSIST_SETUP,
    VERTEX_REGION_SETUP,
    VERTEX_SETUP,
)
from conformance.contracts.wires.google import GOOGLE_WIRES
from conformance.harness.assertions import (
    expect,
    expect_completed,
    expect_equal,
    expect_refused,
    expect_requests,
)
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import (
    DropKey,
    DuplicateRequests,
    SetHeader,
    SetKey,
    SetStatus,
)
from conformance.harness.gateway import DEFAULT_REPLY, Gateway, MissingFeature
from conformance.harness.helpers import QUESTION, expect_status
from conformance.model.conversation import assistant
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.json_data import Json, as_string, encode_json
from conformance.model.legs import Leg
from conformance.model.script import (
    Canned,
    DuplexStep,
    Ending,
    Fault,
    Refusal,
    Response,
    build_json_response,
)
from conformance.upstream.tunnels import Tunnel, TunnelScript
from conformance.wires.base import Setup, parse_json_body
from conformance.wires.google.reply import build_error_body, build_retry_info
from conformance.wires.upstream_request import UpstreamRequest
from tests.reference_contracts.google.google_models import MODEL_SETUP

_OAUTH_CLIENT = {"clientId": "wireproof", "clientSecret": "dummy", "refreshToken": "{key}"}
_OAUTH_SETUP = Setup(
    "own-oauth",
    {
        "googleMode": "cloud-code-assist",
        "apiKey": "",
        "project": "wireproof-project",
        "oauth": _OAUTH_CLIENT | {"tokenUrl": "{provider}/oauth/token"},
    },
    provisional=True,
)
_NO_PROJECT_SETUP = Setup("own-no-project", {"googleMode": "cloud-code-assist"}, provisional=True)
_TIERS = {"allowedTiers": [{"id": "paid-tier"}, {"id": "usual-tier", "isDefault": True}]}
_HOSTS = {
    "": "aiplatform.googleapis.com",
    "eu": "aiplatform.eu.rep.googleapis.com",
    "us-east5": "us-east5-aiplatform.googleapis.com",
}
_VERTEX_SETUP = Setup("own-capacity", {"googleMode": "vertex"})
_CODE_ASSIST_SETUP = Setup("own-code-assist", CODE_ASSIST_SETUP.settings, provisional=True)
# The user name distinguishes this proxy from the one in the gateway's environment.
_ADC_SETUP = Setup(
    "own-adc",
    {**VERTEX_REGION_SETUP.settings, "apiKey": "", "proxy": "http://operator:dummy@{address}"},
    url=VERTEX_SETUP.url,
)
_UNAUTHENTICATED_ERROR = Refusal(Fault.UNAUTHENTICATED)


def _serve_tokens(
    gateway: Gateway, *responses: Canned | Callable[[Request], Canned]
) -> list[Request]:
    def is_refresh(request: Request) -> bool:
        form = parse_qs(request.body.decode(errors="replace"))
        return form.get("refresh_token") == [gateway.route.key]

    return gateway.serve_auxiliary(is_refresh, *responses)


@contract(
    "google.token-renewal",
    level=PROFILE,
    why=(
        "A token is valid for an hour and can be revoked earlier. Refreshing it every turn is slow."
    ),
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", None),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_OAUTH_SETUP,
    own_route=True,
)
@each(
    case={
        "kept": (3600, [DEFAULT_REPLY], [0, 0]),
        "nearly-spent": (60, [DEFAULT_REPLY], [0, 1]),
        "refused": (3600, [_UNAUTHENTICATED_ERROR, DEFAULT_REPLY], [0, 1, 1]),
        "refused-again": (3600, [_UNAUTHENTICATED_ERROR], [0, 1, 1]),
        "invalid": (3600, [Refusal(Fault.INVALID)], [0, 0]),
        "forbidden": (3600, [Refusal(Fault.FORBIDDEN)], [0, 0]),
    }
)
async def check_token_renewal(
    gateway: Gateway, case: tuple[int, Sequence[Response], list[int]]
) -> None:
    """The `oauth` token is cached until 60 s before expiry.

    A 401 causes one refresh and one retry.
    """
    lifetime_seconds, replies, expected = case
    tokens = [f"ya29.{gateway.registration.token}.{index}" for index in range(2)]
    grants = (
        build_json_response({"access_token": token, "expires_in": lifetime_seconds})
        for token in tokens
    )
    _serve_tokens(gateway, *grants)

    turns = [await gateway.ask(QUESTION, upstream=replies), await gateway.ask(QUESTION)]

    actual = [
        upstream_request.request.bearer_token
        for turn in turns
        for upstream_request in turn.upstream
    ]
    expect_equal("the tokens", actual, [tokens[index] for index in expected])
    expect_completed(turns[1])


@contract(
    "google.late-refusal",
    level=PROFILE,
    why="A revoked token fails every turn in flight, and one refresh is enough for all.",
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", None),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_OAUTH_SETUP,
    own_route=True,
)
async def check_concurrent_token_rejection(gateway: Gateway) -> None:
    """After a 401 for a token that another turn has replaced, the retry uses the new token."""
    _serve_tokens(
        gateway, lambda _: build_json_response({"access_token": f"ya29.{time.time_ns()}"})
    )
    bearer_tokens = []

    def record_bearer(upstream_request: UpstreamRequest) -> Response:
        bearer_tokens.append(upstream_request.request.bearer_token)
        return DEFAULT_REPLY

    async def reject_after_another_turn(stream: HttpStream) -> None:
        await gateway.attempt(QUESTION, upstream=[_UNAUTHENTICATED_ERROR, record_bearer])
        stream.start_response(401, {})

    turn = await gateway.ask(
        QUESTION, upstream=Canned(0, steps=[DuplexStep(reject_after_another_turn)])
    )

    is_shared = (
        len(bearer_tokens) == 2
        and bearer_tokens[0] == bearer_tokens[1] != turn.upstream_request.request.bearer_token
    )
    expect(is_shared, "one new token for both turns", bearer_tokens)


@contract(
    "google.refused-renewal",
    level=PROFILE,
    why="A revoked grant requires a new login, whereas an outage requires only a retry.",
    catches=SetStatus(400),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_OAUTH_SETUP,
    own_route=True,
)
@each(statuses={"revoked": (400, 401), "barred": (403, 403), "outage": (503, 503)})
async def check_failed_refresh(gateway: Gateway, statuses: tuple[int, int]) -> None:
    """A 400 from the token endpoint returns 401. A 403 or 503 is returned unchanged."""
    _serve_tokens(gateway, build_json_response({"error": "no_token"}, statuses[0]))

    turn = await gateway.attempt(QUESTION)

    expect_requests(turn, 0)
    expect_status(turn, statuses[1])


def _serve_account(gateway: Gateway, *responses: Json) -> list[Request]:
    def is_account_request(request: Request) -> bool:
        return request.bearer_token == gateway.route.key and not gateway.wire.is_inference_request(
            request
        )

    return gateway.serve_auxiliary(is_account_request, *map(build_json_response, responses))


@contract(
    "google.project-discovery",
    level=PROFILE,
    why="Most Cloud Code Assist users do not know their project, and new users have none.",
    catches=DropKey(Leg.TO_PROVIDER, "project"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_NO_PROJECT_SETUP,
    own_route=True,
)
@each(
    responses={
        "known": [{"cloudaicompanionProject": "found"}],
        "new": [_TIERS, {"done": True, "response": {"cloudaicompanionProject": {"id": "found"}}}],
    }
)
async def check_project_discovery(gateway: Gateway, responses: list[Json]) -> None:
    """A missing `project` is obtained once from `loadCodeAssist`.

    If that returns none, `onboardUser` is called with the default tier.
    """
    account_requests = _serve_account(gateway, *responses)

    turns = [await gateway.ask(QUESTION) for _ in range(2)]

    projects = [parse_json_body(turn.upstream_request.request).get("project") for turn in turns]
    expect_equal("the projects", projects, ["found"] * 2)
    actual = [
        (account_request.path.partition(":")[2], parse_json_body(account_request).get("tierId"))
        for account_request in account_requests
    ]
    expected = [("loadCodeAssist", None), ("onboardUser", "usual-tier")][: len(responses)]
    expect(actual in ([], expected), f"the requests {expected}", actual)


@contract(
    "google.slow-enrolment",
    level=PROFILE,
    why="Onboarding is asynchronous, and can end without a project, which only the user can fix.",
    catches=SetStatus(502),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_NO_PROJECT_SETUP,
    own_route=True,
    is_mostly_idle=True,
)
async def check_onboarding_polling(gateway: Gateway) -> None:
    """`onboardUser` is polled every 2 s until `done`. A result without a project returns 403."""
    account_requests = _serve_account(gateway, _TIERS, {}, {"done": True})
    start_time = time.monotonic()

    turn = await gateway.attempt(QUESTION)

    elapsed_seconds = time.monotonic() - start_time
    expect_refused(turn, "project")
    expect_status(turn, 403)
    tiers = [
        parse_json_body(account_request).get("tierId")
        for account_request in account_requests
        if account_request.path.endswith(":onboardUser")
    ]
    expect_equal("the requested tiers", tiers, ["usual-tier"] * 2)
    expect(elapsed_seconds >= 1.9, "a delay of 2 s", f"{elapsed_seconds:.2f} s")


@contract(
    "google.session-id",
    level=PROFILE,
    why=(
        "The service stores conversation state under this id, so it must be unique per "
        "conversation."
    ),
    catches=SetKey(Leg.TO_PROVIDER, "sessionId", "-1"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_CODE_ASSIST_SETUP,
)
async def check_session_id(gateway: Gateway) -> None:
    """`sessionId` is a negative 64-bit integer.

    It is derived from the thread id, or else from the first user text.
    """
    thread_headers, empty_thread_headers = {"thread-id": "thread-1"}, {"thread-id": ""}
    turns = [
        await gateway.ask(QUESTION, headers=thread_headers),
        await gateway.ask("A summary of the above.", headers=thread_headers),
        await gateway.ask(assistant("Hello."), QUESTION, headers=empty_thread_headers),
        await gateway.ask(
            assistant("Hello."), QUESTION, assistant("Cold."), "Why?", headers=empty_thread_headers
        ),
        await gateway.ask(assistant("Hello."), "What time is it?", headers=empty_thread_headers),
    ]

    ids = [as_string(turn.upstream_request.body.get("sessionId")) for turn in turns]
    expect_equal("the first turn with each id", [ids.index(id_) for id_ in ids], [0, 0, 2, 2, 4])
    are_valid_ids = all(re.fullmatch(r"-\d+", id_) and int(id_) >= -(1 << 63) for id_ in ids)
    expect(are_valid_ids, "negative 64-bit numbers", ids)


@contract(
    "google.vertex-place",
    level=PROFILE,
    why="Data must stay in the configured location, and a multi-region has a dedicated host.",
    catches=SetHeader(Leg.TO_PROVIDER, "host", "aiplatform.googleapis.com"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
)
@each(
    setup={
        location or "none": Setup(
            f"own-in-{location or 'none'}",
            {"googleMode": "vertex", "project": "wireproof-project", "location": location},
            url=VERTEX_SETUP.url,
        )
        for location in _HOSTS
    }
)
async def check_vertex_location(gateway: Gateway, setup: Setup) -> None:
    """`location` determines the Vertex AI host, which defaults to the global one."""
    request, location = (
        (await gateway.ask(QUESTION)).upstream_request.request,
        setup.settings["location"],
    )

    url_prefix = (
        f"{_HOSTS[location]}/v1/projects/wireproof-project/locations/{location or 'global'}"
    )
    expect_equal(
        "the URL prefix", (request.host + request.path).partition("/publishers/")[0], url_prefix
    )


@contract(
    "google.base-url",
    level=PROFILE,
    why="`baseUrl` may be the operator's relay, and a request that bypasses it leaks the prompt.",
    catches=SetHeader(Leg.TO_PROVIDER, "host", "www.googleapis.com"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
)
@each(setup={"ai-studio": MODEL_SETUP, "vertex": _VERTEX_SETUP, "code-assist": _CODE_ASSIST_SETUP})
async def check_base_url(gateway: Gateway, setup: Setup) -> None:
    """In every mode, a request goes to the host of `baseUrl`."""
    request = (await gateway.ask(QUESTION)).upstream_request.request

    expect_equal("the origin", f"http://{request.host}", gateway.route.url)


@contract(
    "google.credential-failures",
    level=PROFILE,
    why=(
        "Invalid credentials need a login, an outage needs a retry, and the quota project is "
        "billed."
    ),
    catches=SetStatus(500),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_ADC_SETUP,
    # This overwrites the gateway's only credentials file, so it runs after the other cases.
    restarts_gateway=True,
)
async def check_credential_failures(gateway: Gateway) -> None:
    """With `authorized_user` credentials, a connection reset returns 502 and a rejection 401.

    The token is fetched through `proxy` and sent with its quota project. It is not cached within
    60 s of expiry.
    """
    tokens = ["ya29.first", "ya29.second"]
    failures = Canned(0, steps=[Ending.RESET]), build_json_response({"error": "invalid_grant"}, 400)
    grants = (build_json_response({"access_token": token, "expires_in": 60}) for token in tokens)
    _serve_tokens(gateway, *failures, *grants)
    tunnels = gateway.environment.server.tunnels["oauth2.googleapis.com"] = TunnelScript([Tunnel()])
    login = {"type": "authorized_user", "client_id": "wireproof", "client_secret": "dummy"}
    login |= {"refresh_token": gateway.route.key, "quota_project_id": "payer"}
    (gateway.home / "google-credentials.json").write_bytes(encode_json(login))

    for status in (502, 401):
        turn = await gateway.attempt(QUESTION)
        if "pip install" in turn.outcome:
            raise MissingFeature(turn.outcome)
        expect_refused(turn, "credentials")
        expect_status(turn, status)
    for token in tokens:
        request = (await gateway.ask(QUESTION)).upstream_request.request
        actual = request.bearer_token, request.headers.get("x-goog-user-project")
        expect_equal("the token and the quota project", actual, (token, "payer"))
    proxy_flags = {"proxy-authorization" in attempt.request.headers for attempt in tunnels.attempts}
    expect_equal("token requests through `proxy`:", proxy_flags, {True})


def _build_rate_limit(delay: str) -> Canned:
    return build_json_response(
        build_error_body(Fault.RATE_LIMITED, "Slow down.", build_retry_info(delay)), 429
    )


@contract(
    "google.shared-capacity",
    level=PROFILE,
    why="Vertex AI's capacity errors often clear within a second. Other errors do not.",
    catches=DuplicateRequests(),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_VERTEX_SETUP,
    is_mostly_idle=True,
)
@each(
    case={
        "overloaded": (Refusal(Fault.OVERLOADED), 3),
        "server-error": (Refusal(Fault.SERVER_ERROR), 3),
        "bad-gateway": (build_json_response({}, 502), 3),
        "time-out": (build_json_response({}, 504), 3),
        "short-wait": (_build_rate_limit("0.1s"), 3),
        "long-wait": (_build_rate_limit("3s"), 1),
        "quota": (Refusal(Fault.QUOTA_SPENT), 1),
        "not-found": (Refusal(Fault.NOT_FOUND), 1),
        "invalid": (Refusal(Fault.INVALID), 1),
    }
)
async def check_vertex_retries(gateway: Gateway, case: tuple[Response, int]) -> None:
    """On Vertex AI, a 429 or 5xx is retried twice.

    A long `retryDelay` or an exhausted quota prevents the retries.
    """
    rejection, request_count = case

    turn = await gateway.ask(QUESTION, upstream=rejection)

    expect_requests(turn, request_count)
    elapsed_seconds = turn.upstream[-1].received_at - turn.upstream[0].received_at
    expect(
        request_count == 1 or elapsed_seconds >= 0.7,
        "a total delay of 0.75 s",
        f"{elapsed_seconds:.2f} s",
    )


@contract(
    "google.asked-wait",
    level=PROFILE,
    why="A retry before `retryDelay` is rejected again and consumes quota.",
    catches=DuplicateRequests(),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_VERTEX_SETUP,
    is_mostly_idle=True,
)
async def check_retry_delay(gateway: Gateway) -> None:
    """On Vertex AI, a 429 with a `retryDelay` of 2 s is retried after that delay."""
    turn = await gateway.ask(QUESTION, upstream=[_build_rate_limit("2s"), DEFAULT_REPLY])

    expect_requests(turn, 2)
    elapsed_seconds = turn.upstream[1].received_at - turn.upstream[0].received_at
    expect(elapsed_seconds >= 1.9, "a delay of 2 s", f"{elapsed_seconds:.2f} s")
