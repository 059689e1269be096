"""Kiro accounts: region, profile, token refresh and failover."""

import asyncio
from dataclasses import replace
from typing import Any

from conformance.contracts.profile.kiro.kiro_recovery import (
    CANONICAL_URL,
    NO_RETRY_FAULT,
    build_throttle,
)
from conformance.contracts.wires.kiro import KIRO_WIRES
from conformance.harness.assertions import expect_completed, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, SetHeader, TransformReply, replace_reply
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import QUESTION
from conformance.model.legs import Leg
from conformance.model.script import (
    Fault,
    Refusal,
    Reply,
    Response,
    StreamError,
    build_json_response,
)
from conformance.wires.base import Setup, parse_json_body
from conformance.wires.kiro.reply import build_service_error
from conformance.wires.upstream_request import UpstreamRequest

PROFILE_ARN = "arn:aws:codewhisperer:eu-central-1:123456789012:profile/WIREPROOF"
_QUOTA_ERROR = Refusal(Fault.QUOTA_SPENT)
_SUSPENSION_ERROR = build_service_error(403, "AccessDeniedException", "TEMPORARILY_SUSPENDED")
_REJECTIONS = {
    "rate": build_throttle(5),
    "monthly-429": _QUOTA_ERROR,
    "monthly-400": build_service_error(
        400, "ServiceQuotaExceededException", "MONTHLY_REQUEST_COUNT"
    ),
    "suspended": _SUSPENSION_ERROR,
}
_TRANSIENT_ERROR_FAULT = TransformReply(
    lambda reply: reply if isinstance(reply, Reply) else build_throttle(0)
)


def _build_account_setup(name: str, url: str | None = None, **credential: str) -> Setup:
    account = {"accessToken": "{key}", **credential}
    return Setup(f"accounts-{name}", {"apiKey": "", "accounts": [account]}, url=url)


def build_two_account_setup(name: str, **settings: Any) -> Setup:
    """Build the setup `name` with the accounts `a` and `b`, and `settings`."""
    accounts = [{"accessToken": "{key}-a"}, {"accessToken": "{key}-b"}]
    return Setup(f"accounts-{name}", {"apiKey": "", "accounts": accounts, **settings})


_TWO_ACCOUNT_SETUP = build_two_account_setup("two")
_FAILOVER_SETUP = build_two_account_setup("proactive", oauthAccountFailover={"enabled": True})


async def trace_accounts(gateway: Gateway, model: str | None = None, **rejections: Response) -> str:
    """Run a turn on `model` and return the accounts that received it, as in "ab".

    `rejections` maps an account's letter to its response.
    """

    def build_response(upstream_request: UpstreamRequest) -> Response:
        return rejections.get((upstream_request.key or "")[-1:], DEFAULT_REPLY)

    turn = await gateway.ask(QUESTION, upstream=build_response, model=model)
    return "".join((upstream_request.key or "?")[-1] for upstream_request in turn.upstream)


@contract(
    "kiro-accounts.region",
    level=PROFILE,
    why="A token is valid only in its region and with its profile.",
    requirements=["KIRO-1", "KIRO-5"],
    catches=DropKey(Leg.TO_PROVIDER, "profileArn"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(
    setup={
        "of-the-profile": _build_account_setup(
            "arn", CANONICAL_URL, profileArn=PROFILE_ARN, region="us-west-2"
        ),
        "stated": _build_account_setup(
            "stated", CANONICAL_URL, profileArn=PROFILE_ARN, apiRegion="eu-west-1"
        ),
        "custom-url": _build_account_setup(
            "custom", "https://kiro.example/v2", profileArn=PROFILE_ARN
        ),
    }
)
async def check_region(gateway: Gateway, setup: Setup) -> None:
    """The canonical URL takes the credential's region, and a custom URL is unchanged.

    `profileArn` is sent.
    """
    upstream_request = (await gateway.ask(QUESTION)).upstream_request

    region = setup.settings["accounts"][0].get("apiRegion", "eu-central-1")
    url = (setup.url or "").replace("us-east-1", region)
    expect_equal(
        "the URL", f"https://{upstream_request.request.host}{upstream_request.request.target}", url
    )
    expect_equal("the profile", upstream_request.body.get("profileArn"), PROFILE_ARN)


@contract(
    "kiro-accounts.unreachable-host",
    level=PROFILE,
    why="Kiro's newer host does not exist in every region.",
    requirements=["KIRO-5"],
    catches=SetHeader(Leg.TO_PROVIDER, "host", "q.us-east-1.amazonaws.com"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_build_account_setup("far", CANONICAL_URL, apiRegion="ap-south-9"),
)
async def check_unreachable_host(gateway: Gateway) -> None:
    """If the canonical host is unreachable, the request goes to `q.{region}.amazonaws.com`."""
    gateway.environment.server.unreachable_hosts.add("runtime.ap-south-9.kiro.dev")

    turn = await gateway.ask(QUESTION)

    expect_equal("the host", turn.upstream_request.request.host, "q.ap-south-9.amazonaws.com")
    expect_completed(turn)


@contract(
    "kiro-accounts.refresh",
    level=PROFILE,
    why=(
        "Tokens expire after an hour. If a new token is also rejected, another refresh cannot help."
    ),
    requirements=["KIRO-6"],
    catches=NO_RETRY_FAULT,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
@each(
    setup={
        "social": _build_account_setup("social", refreshToken="{key}-r", region="eu-west-1"),
        "sso": _build_account_setup(
            "sso", refreshToken="{key}-r", clientId="wireproof", clientSecret="made-up"
        ),
    },
    is_persistent={"": False, "lasting": True},
)
async def check_refresh(gateway: Gateway, setup: Setup, is_persistent: bool) -> None:
    """A 401 causes one token refresh at the token's issuer, and one retry."""
    new_token, rejection = f"fresh-{gateway.registration.token}", Refusal(Fault.UNAUTHENTICATED)
    refreshes = gateway.serve_auxiliary(
        lambda request: parse_json_body(request).get("refreshToken") == f"{gateway.route.key}-r",
        build_json_response({"accessToken": new_token, "expiresIn": 3600}),
    )

    turn = await gateway.ask(
        QUESTION, upstream=[rejection, rejection if is_persistent else DEFAULT_REPLY]
    )

    issuer = "prod.eu-west-1.auth.desktop.kiro.dev/refreshToken"
    if setup.name.endswith("sso"):
        issuer = "oidc.us-east-1.amazonaws.com/token"
    expect_equal(
        "the refresh URLs", [request.host + request.path for request in refreshes], [issuer]
    )
    expect_equal(
        "requests with the new token",
        [upstream_request.key == new_token for upstream_request in turn.upstream],
        [False, True],
    )
    expect_equal("the status", turn.response.status, 401 if is_persistent else 200)


@contract(
    "kiro-accounts.rotation",
    level=PROFILE,
    why="The rejection applies to one account, and the other can serve the turn.",
    requirements=["KIRO-9", "KIRO-10"],
    catches=NO_RETRY_FAULT,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_TWO_ACCOUNT_SETUP,
    own_route=True,
)
@each(rejection=_REJECTIONS)
async def check_rotation(gateway: Gateway, rejection: Response) -> None:
    """A turn that one account rejects fails over to the other.

    By default, the next turn starts on the first.
    """
    expect_equal("the accounts used", await trace_accounts(gateway, a=rejection), "ab")
    expect_equal("the accounts used next", await trace_accounts(gateway), "a")


@contract(
    "kiro-accounts.no-rotation",
    level=PROFILE,
    why="An invalid request would be retried on every account, and put all of them in cooldown.",
    requirements=["KIRO-9"],
    catches=_TRANSIENT_ERROR_FAULT,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_FAILOVER_SETUP,
    own_route=True,
)
@each(
    rejection={
        "403": Refusal(Fault.FORBIDDEN),
        "400-about-quota": Refusal(Fault.INVALID, "Cannot parse 'MONTHLY_REQUEST_COUNT'."),
    }
)
async def check_no_rotation(gateway: Gateway, rejection: Response) -> None:
    """A 403 or 400 without an account-related `reason` causes neither failover nor cooldown."""
    expect_equal("the accounts used", await trace_accounts(gateway, a=rejection), "a")
    expect_equal("the accounts used next", await trace_accounts(gateway), "a")


@contract(
    "kiro-accounts.set-aside",
    level=PROFILE,
    why="Every turn would first be sent to an account that is known to reject it.",
    requirements=["KIRO-9", "KIRO-10"],
    catches=_TRANSIENT_ERROR_FAULT,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_FAILOVER_SETUP,
    own_route=True,
)
@each(rejection=_REJECTIONS)
async def check_account_cooldown(gateway: Gateway, rejection: Response) -> None:
    """With `oauthAccountFailover.enabled`, no turn starts on an account that is in cooldown."""
    await trace_accounts(gateway, a=rejection)

    expect_equal("the accounts used next", await trace_accounts(gateway), "b")


@contract(
    "kiro-accounts.comeback",
    level=PROFILE,
    why="An account would be unused after its limit resets, or used while it is suspended.",
    requirements=["KIRO-9"],
    catches=_TRANSIENT_ERROR_FAULT,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_FAILOVER_SETUP,
    own_route=True,
    is_mostly_idle=True,
)
@each(
    case={
        "rate": (build_throttle(1), "a"),
        "monthly": (replace(_QUOTA_ERROR, headers={"retry-after": "1"}), "a"),
        "suspended": (replace(_SUSPENSION_ERROR, headers={"retry-after": "1"}), "b"),
    }
)
async def check_cooldown_expiry(gateway: Gateway, case: tuple[Response, str]) -> None:
    """A throttled or exhausted account is used again after `Retry-After`.

    A suspended one is not.
    """
    rejection, account = case
    await trace_accounts(gateway, a=rejection)

    await asyncio.sleep(1.1)

    expect_equal("the accounts used next", await trace_accounts(gateway), account)


@contract(
    "kiro-accounts.finding-cleared",
    level=PROFILE,
    why="The account would still be skipped after the user buys more credits.",
    requirements=["KIRO-9"],
    catches=TransformReply(lambda reply: _QUOTA_ERROR if isinstance(reply, Reply) else reply),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_FAILOVER_SETUP,
    own_route=True,
    is_mostly_idle=True,
)
async def check_exhaustion_reset(gateway: Gateway) -> None:
    """An exhausted account leaves cooldown when it serves a turn as the last resort."""
    short_quota_error = replace(_QUOTA_ERROR, headers={"retry-after": "1"})
    await trace_accounts(gateway, a=_QUOTA_ERROR, b=short_quota_error)
    # On a slow machine the cooldown of `b` may have expired, and must be triggered again.
    if await trace_accounts(gateway, b=short_quota_error) == "b":
        await trace_accounts(gateway, b=short_quota_error)

    await asyncio.sleep(1.1)

    expect_equal("the accounts used after both cooldowns", await trace_accounts(gateway), "a")


@contract(
    "kiro-accounts.refused-in-stream",
    level=PROFILE,
    why="The turn may have been billed, but the next one can avoid the same rejection.",
    catches=replace_reply(DEFAULT_REPLY),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_FAILOVER_SETUP,
    own_route=True,
)
async def check_in_stream_quota_error(gateway: Gateway) -> None:
    """A quota error after status 200 puts the account in cooldown, and is not retried."""
    rejection = Reply(StreamError("No.", Fault.QUOTA_SPENT))

    accounts = await trace_accounts(gateway, a=rejection)

    expect_equal("requests to the provider:", len(accounts), 1)
    expect_equal("the accounts used next", await trace_accounts(gateway), "b")
