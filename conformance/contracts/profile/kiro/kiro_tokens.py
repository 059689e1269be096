"""Kiro tokens: sources, refresh and storage."""

import hashlib
import time
from importlib.resources import files
from typing import Any

from conformance.contracts.profile._state import load_state_value, save_state_value
from conformance.contracts.wires.kiro import KIRO_WIRES
from conformance.harness.assertions import expect, expect_equal, expect_refused, expect_requests
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, SetHeader, SetKey, SetStatus
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import QUESTION, expect_fields, expect_status
from conformance.model.http import Request
from conformance.model.json_data import parse_json
from conformance.model.legs import Leg
from conformance.model.script import Canned, Fault, Refusal, build_json_response
from conformance.wires.base import Setup, parse_json_body

_SECONDS_PER_DAY = 24 * 3600
_MIDNIGHT_TIMESTAMP = int(time.time()) // _SECONDS_PER_DAY * _SECONDS_PER_DAY


def _build_account_setup(name: str, **credential: Any) -> Setup:
    account = {"accessToken": "{key}", "refreshToken": "{key}-r", **credential}
    return Setup(f"accounts-{name}", {"apiKey": "", "accounts": [account]})


_EXPIRED_SETUP = _build_account_setup("expired", expiresAt=1_000_000_000)


def _serve_refresh(gateway: Gateway, *responses: Canned) -> list[Request]:
    def is_refresh_request(request: Request) -> bool:
        return str(parse_json_body(request).get("refreshToken")).startswith(gateway.route.key)

    return gateway.serve_auxiliary(is_refresh_request, *responses)


@contract(
    "kiro-tokens.expiry",
    level=PROFILE,
    why="Kiro's clients write `expiresAt` in three formats, and an expired token wastes a request.",
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", "Bearer {provider_key}"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
@each(
    setup=[
        _EXPIRED_SETUP,
        _build_account_setup("expired-ms", expiresAt=1_000_000_000_000),
        _build_account_setup("expired-date", expiresAt="2001-09-09T01:46:40Z"),
        _build_account_setup("valid", expiresAt=4_000_000_000),
        _build_account_setup("last-second-valid", expiresAt=10**10),
        _build_account_setup("first-ms", expiresAt=10**10 + 1),
    ]
)
async def check_expiry(gateway: Gateway, setup: Setup) -> None:
    """A token past `expiresAt` is refreshed before the first request, and the new one is cached."""
    new_token = f"fresh-{gateway.route.key}"
    refresh_requests = _serve_refresh(gateway, build_json_response({"accessToken": new_token}))

    upstream_requests = [(await gateway.ask(QUESTION)).upstream_request for _ in range(2)]

    expected = gateway.route.key if setup.name.endswith("valid") else new_token
    expect_equal(
        "the tokens",
        [upstream_request.key for upstream_request in upstream_requests],
        [expected] * 2,
    )
    expect_equal("the token's type", upstream_requests[0].request.headers.get("tokentype"), None)
    expect_equal("refreshes after the first", refresh_requests[1:], [])


@contract(
    "kiro-tokens.refused-renewal",
    level=PROFILE,
    why="A revoked token requires a new login, whereas an outage requires only a retry.",
    catches=SetStatus(400),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_EXPIRED_SETUP,
    own_route=True,
)
@each(status=[400, 401, 403, 500])
async def check_failed_refresh(gateway: Gateway, status: int) -> None:
    """A 400, 401 or 403 from the token endpoint returns 401, and a 500 returns 502."""
    _serve_refresh(gateway, build_json_response({"accessToken": "refused"}, status))

    turn = await gateway.attempt(QUESTION, stream=False)

    expect_requests(turn, 0)
    expect_status(turn, 502 if status == 500 else 401)


@contract(
    "kiro-tokens.api-key",
    level=PROFILE,
    why="Kiro accepts an API key only with its `tokentype` and without a profile.",
    catches=SetHeader(Leg.TO_PROVIDER, "tokentype", None),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_build_account_setup("api-key", accessToken="ksk_{key}", profileArn="arn:aws:none"),
)
async def check_api_key(gateway: Gateway) -> None:
    """A token that starts with `ksk_` is sent with `tokentype: API_KEY` and no `profileArn`."""
    upstream_request = (await gateway.ask(QUESTION)).upstream_request

    actual = (
        upstream_request.request.headers.get("tokentype"),
        upstream_request.body.get("profileArn"),
    )
    expect_equal("the token's type and the profile", actual, ("API_KEY", None))


@contract(
    "kiro-tokens.near-expiry",
    level=PROFILE,
    why="Kiro's tokens expire after an hour, so a small error in converting milliseconds matters.",
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", "Bearer {provider_key}"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    own_route=True,
    needs_launch=True,  # a reused config would have stale expiry times
)
@each(
    setup=[
        _build_account_setup("lately-spent", expiresAt=_MIDNIGHT_TIMESTAMP * 1000),
        _build_account_setup(
            "still-valid", expiresAt=(_MIDNIGHT_TIMESTAMP + 2 * _SECONDS_PER_DAY) * 1000
        ),
    ]
)
async def check_near_expiry(gateway: Gateway, setup: Setup) -> None:
    """With `expiresAt` in milliseconds, a token that expired today is refreshed, and one valid for
    another day is not.
    """
    _serve_refresh(gateway, build_json_response({"accessToken": "fresh"}))

    upstream_request = (await gateway.ask(QUESTION)).upstream_request

    expect_equal(
        "that it is refreshed:", upstream_request.key == "fresh", setup.name.endswith("spent")
    )


async def _run_turn_with_token(gateway: Gateway, token: str) -> None:
    """Run a turn in which the provider accepts only `token`."""
    rejection = Refusal(Fault.UNAUTHENTICATED)
    turn = await gateway.ask(
        QUESTION,
        upstream=lambda upstream_request: (
            DEFAULT_REPLY if upstream_request.key == token else rejection
        ),
    )
    expect_equal("the last token sent", turn.upstream_request.key, token)


@contract(
    "kiro-tokens.margin",
    level=PROFILE,
    why=(
        "A token that expires in flight wastes a request, and an early refresh wastes a round trip."
    ),
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", "Bearer {provider_key}"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_EXPIRED_SETUP,
    own_route=True,
)
async def check_expiry_margin(gateway: Gateway) -> None:
    """A token is refreshed 60 s before expiry, and no earlier."""
    name = f"fresh-{gateway.registration.token}"
    responses = (
        build_json_response(
            {"accessToken": f"{name}-{lifetime_seconds}", "expiresIn": lifetime_seconds}
        )
        for lifetime_seconds in (60, 61)
    )
    refresh_requests = _serve_refresh(gateway, *responses)
    await _run_turn_with_token(gateway, f"{name}-60")
    start_time = time.monotonic()

    sent_tokens = [(await gateway.ask(QUESTION)).upstream_request.key for _ in range(2)]

    expect_equal("the next tokens", sent_tokens, [f"{name}-61"] * 2)
    has_waited = time.monotonic() - start_time >= 1
    expect(
        len(refresh_requests) == 2 or has_waited, "no third refresh for 1 s", "an immediate refresh"
    )


def _compute_state_key(gateway: Gateway) -> str:
    return "tokens:" + hashlib.sha256(f"{gateway.route.key}-r".encode()).hexdigest()[:32]


@contract(
    "kiro-tokens.saved",
    level=PROFILE,
    why="A refresh token is single-use, so losing the new one forces a new login.",
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", "Bearer {provider_key}"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_EXPIRED_SETUP,
    own_route=True,
    needs_launch=True,
)
async def check_token_storage(gateway: Gateway) -> None:
    """Refreshed tokens are stored for 90 days.

    Without `expiresIn`, the access token expires after an hour.
    """
    access_token, refresh_token = f"fresh-{gateway.registration.token}", f"{gateway.route.key}-r2"
    _serve_refresh(
        gateway, build_json_response({"accessToken": access_token, "refreshToken": refresh_token})
    )
    start_time = time.time()

    await _run_turn_with_token(gateway, access_token)

    tokens, deletion_time = load_state_value(gateway, _compute_state_key(gateway))
    expect_fields(tokens, {"access": access_token, "refresh": refresh_token})
    for end_time, lifetime_seconds in (
        (tokens.get("expiry") or 0, 3600),
        (deletion_time, 90 * _SECONDS_PER_DAY),
    ):
        expect(
            start_time <= end_time - lifetime_seconds <= time.time(),
            f"a lifetime of {lifetime_seconds} s",
            end_time - start_time,
        )


@contract(
    "kiro-tokens.shared",
    level=PROFILE,
    why="Another worker or an earlier process may have used this process's refresh token.",
    catches=SetKey(Leg.TO_PROVIDER, "refreshToken", "spent"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_EXPIRED_SETUP,
    own_route=True,
    needs_launch=True,
)
async def check_shared_tokens(gateway: Gateway) -> None:
    """After a 401, a different stored access token is used.

    If it has expired, the stored refresh token is used.
    """
    new_token, refresh_token = f"fresh-{gateway.registration.token}", f"{gateway.route.key}-r2"
    refresh_requests = _serve_refresh(gateway, build_json_response({"accessToken": new_token}))
    await _run_turn_with_token(gateway, new_token)
    refresh_requests.clear()

    for access_token, expiry in (("theirs", None), ("another", None), ("spent", 1)):
        tokens = {"access": access_token, "refresh": refresh_token, "expiry": expiry}
        save_state_value(gateway, _compute_state_key(gateway), tokens)
        await _run_turn_with_token(gateway, new_token if expiry else access_token)

    expect_equal(
        "the refresh requests",
        [parse_json_body(request) for request in refresh_requests],
        [{"refreshToken": refresh_token}],
    )


@contract(
    "kiro-tokens.half-a-client",
    level=PROFILE,
    why="AWS's token endpoint rejects a client id without a secret, and Kiro's needs neither.",
    catches=SetKey(Leg.TO_PROVIDER, "clientId", "wireproof"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_build_account_setup("no-secret", clientId="wireproof"),
    own_route=True,
)
async def check_missing_client_secret(gateway: Gateway) -> None:
    """Without `clientSecret`, a refresh request has only `refreshToken`."""
    new_token = f"fresh-{gateway.registration.token}"
    refresh_requests = _serve_refresh(gateway, build_json_response({"accessToken": new_token}))

    await _run_turn_with_token(gateway, new_token)

    expect_equal(
        "the fields",
        [list(parse_json_body(request)) for request in refresh_requests],
        [["refreshToken"]],
    )


_TOKEN_FILE = files("conformance.wires.kiro") / "token-file.json"


@contract(
    "kiro-tokens.file",
    level=PROFILE,
    why="Kiro's IDE writes its token file in camel case, and its CLI in snake case.",
    catches=DropKey(Leg.TO_PROVIDER, "profileArn"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=Setup("accounts-file", {"apiKey": "", "credentialFiles": [str(_TOKEN_FILE)]}),
    needs_launch=True,
)
async def check_token_file(gateway: Gateway) -> None:
    """A file in `credentialFiles` may use camel-case or snake-case fields.

    Unknown fields are ignored.
    """
    file_fields = parse_json(_TOKEN_FILE.read_bytes())

    upstream_request = (await gateway.ask(QUESTION)).upstream_request

    actual = upstream_request.key, upstream_request.body.get("profileArn")
    expect_equal(
        "the token and the profile",
        actual,
        (file_fields["accessToken"], file_fields["profile_arn"]),
    )
    header = upstream_request.request.headers.get("x-amzn-kiro-profile-arn")
    expect_equal("the profile's header", header, file_fields["profile_arn"])


@contract(
    "kiro-tokens.none",
    level=PROFILE,
    why="The operator needs the name of the setting, and the client should not retry.",
    catches=SetStatus(500),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=Setup("accounts-none", {"apiKey": ""}),
)
async def check_missing_account(gateway: Gateway) -> None:
    """Without an account, a turn returns 401 with a message that names `apiKey`."""
    turn = await gateway.attempt(QUESTION)

    expect_refused(turn, "apiKey")
    expect_status(turn, 401)
