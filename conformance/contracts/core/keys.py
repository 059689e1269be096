"""Client secrets do not reach the provider, and provider secrets do not reach the client."""

from conformance.contracts._downgrades import (
    exclude_labels,
    exclude_wires,
)
from conformance.harness.assertions import downgrade_if, expect, expect_equal
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import AppendLog, Rewrite, SetHeader
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import QUESTION, STREAM_MODES, build_partial_text
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.legs import Leg
from conformance.model.script import Canned, Fault, Refusal, Reply, StreamError, Text
from conformance.wires.upstream_request import UpstreamRequest

_CANARY = "canary-7f3a9c21"
# Differs from the client's cookie, since a cookie jar would resend it in every later case.
_SET_COOKIE = "jar=crumb-5b8e2d47; Path=/"
_COOKIE_VALUE = "crumb-5b8e2d47"
_KEY_HEADERS = ("x-api-key", "api-key", "x-goog-api-key", "xi-api-key")
_KEY_QUOTATION_REASON = "Only Gemini is reported to quote a complete key, in a 403 response."
_KEY_ECHO_FAULT = SetHeader(Leg.TO_CLIENT, "x-debug", "{provider_key}")


def _expect_not_upstream(turn: Turn, secret: str, secret_name: str) -> None:
    for request in (upstream_request.request for upstream_request in turn.upstream):
        header_names = [name for name, value in request.headers.items() if secret in value]
        actual = f"the value in {', '.join(header_names) or 'the URL or the body'}"
        expect(
            not request.contains_text(secret),
            f"{secret_name} nowhere upstream",
            actual,
            evidence=secret,
        )


def _expect_key_hidden(gateway: Gateway, turn: Turn) -> None:
    # The prefix is public, and a gateway may show a few characters of either end.
    secret = gateway.route.key[-32:-6]
    is_redacted = not turn.response.contains_text(secret)
    expect(is_redacted, "no key in the response", "the provider's key", evidence=secret)


def _build_key_error(gateway: Gateway) -> Refusal:
    """Return an error that quotes the route's key: Gemini's own, or else a generic one."""
    key = gateway.route.key
    if gateway.wire.name == "google":
        message = f"Permission denied: Consumer 'api_key:{key}' has been suspended."
        return Refusal(Fault.FORBIDDEN, message)
    return Refusal(Fault.UNAUTHENTICATED, f"The credential {key} is not valid.")


@contract(
    "keys.provider-key-sent",
    level=MUST,
    why="The provider rejects a request without its key, or bills the wrong account.",
    source=(sources.OPENAI_CLIENT, sources.ANTHROPIC_CLIENT, sources.GEMINI_CLIENT),
    requirements=["CHAT-1", "GOOG-1", "AZURE-1", "KIRO-1", "CURSOR-1", "DEVIN-1"],
    needs=Can.CREDENTIAL,
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", "Bearer sk-other"),
    own_route=True,
)
async def check_provider_key(gateway: Gateway) -> None:
    """The provider receives the route's key, in the header that the wire specifies."""
    turn = await gateway.ask(QUESTION)

    expect_equal("the key", turn.upstream_request.key, gateway.route.key)


@contract(
    "keys.client-key-stays",
    level=MUST,
    why="The provider, and any reader of its logs, could then use the user's gateway key.",
    source=sources.FORWARDED_CLIENT_KEY,
    requirements=["CORE-9"],
    catches=SetHeader(Leg.TO_PROVIDER, "x-goog-api-key", "{client_key}"),
    needs_gateway_key=True,
)
async def check_client_key_not_forwarded(gateway: Gateway) -> None:
    """The client's key is nowhere in the upstream request, whichever header carried it."""
    headers = dict.fromkeys(_KEY_HEADERS, gateway.client_key)

    turn = await gateway.ask(QUESTION, headers=headers)

    # Few gateways authenticate with xi-api-key, and the others forward it as an unknown header.
    leaking_names = {
        name
        for upstream_request in turn.upstream
        for name, value in upstream_request.request.headers.items()
        if gateway.client_key in value
    }
    with downgrade_if(leaking_names == {"xi-api-key"}):
        _expect_not_upstream(turn, gateway.client_key, "the client's key")


@contract(
    "keys.client-cookies-stay",
    level=MUST,
    why="A session cookie, or a company's access token, would go to a third party.",
    source=sources.FORWARDED_COOKIES,
    requirements=["CORE-9"],
    catches=SetHeader(Leg.TO_PROVIDER, "cookie", f"session={_CANARY}"),
)
async def check_client_cookies_not_forwarded(gateway: Gateway) -> None:
    """The client's cookies and proxy credentials are nowhere in the provider's request."""
    headers = {
        "cookie": f"session={_CANARY}",
        "proxy-authorization": f"Bearer {_CANARY}",
        "cf-access-client-secret": _CANARY,
    }

    _expect_not_upstream(await gateway.ask(QUESTION, headers=headers), _CANARY, "the cookie")


@contract(
    "keys.headers-by-allowlist",
    level=SHOULD,
    why="A denylist does not cover secret headers that are introduced later.",
    requirements=["CORE-9"],
    after=["keys.client-cookies-stay"],
    catches=SetHeader(Leg.TO_PROVIDER, "x-acme-session", _CANARY),
)
async def check_unknown_headers_not_forwarded(gateway: Gateway) -> None:
    """A header that is unknown to the gateway is not forwarded."""
    turn = await gateway.ask(QUESTION, headers={"x-acme-session": _CANARY})

    _expect_not_upstream(turn, _CANARY, "the private header")


@contract(
    "keys.not-in-response-headers",
    level=SHOULD,
    why="Every user of the gateway would get the provider's key.",
    source=sources.ECHOED_KEY_HEADER,
    after=["keys.not-in-relayed-headers"],
    requirements=["CORE-9"],
    catches=_KEY_ECHO_FAULT,
    needs_gateway_key=True,
)
@each(stream=STREAM_MODES)
async def check_key_not_in_response_headers(gateway: Gateway, stream: bool) -> None:
    """When the provider echoes its key in response headers, the client does not get it."""
    echoed_headers = dict.fromkeys(("authorization", *_KEY_HEADERS), gateway.route.key)

    turn = await gateway.ask(
        QUESTION, upstream=Reply(Text("Cold."), headers=echoed_headers), stream=stream
    )

    _expect_key_hidden(gateway, turn)


@contract(
    "keys.not-in-relayed-headers",
    level=MUST,
    why="A response with an unexpected status is often forwarded unfiltered.",
    source=sources.ECHOED_KEY_HEADER,
    downgrade=Downgrade(
        "Only Gemini is reported to echo its key, in a redirect.", exclude_labels("google-302")
    ),
    requirements=["CORE-9"],
    dialects=RESPONSES,
    catches=_KEY_ECHO_FAULT,
    own_route=True,
    needs_gateway_key=True,
)
@each(status=[302, 400])
async def check_key_not_in_error_headers(gateway: Gateway, status: int) -> None:
    """When a redirect or an error echoes the key in its headers, the client does not get it."""
    echoed_headers = dict.fromkeys(("authorization", *_KEY_HEADERS), gateway.route.key)

    _expect_key_hidden(
        gateway, await gateway.ask(QUESTION, upstream=Canned(status, echoed_headers))
    )


@contract(
    "keys.not-in-errors",
    level=MUST,
    why="Gemini quotes a suspended key, and users paste errors into bug reports.",
    source=sources.GEMINI_KEY_IN_ERROR,
    downgrade=Downgrade(
        f"{_KEY_QUOTATION_REASON} A gateway that only forwards bytes reads no error.",
        lambda case: (
            exclude_labels("google-refusal")(case) or case.wire.is_passthrough(case.dialect.name)
        ),
    ),
    requirements=["CORE-9", "KIRO-8"],
    needs=Can.CREDENTIAL,
    catches=Rewrite(Leg.TO_CLIENT, '"message": ?"', r"\g<0>{provider_key}"),
    own_route=True,
    needs_gateway_key=True,
)
@each(in_stream={"refusal": False, "in-stream": True})
async def check_key_not_in_errors(gateway: Gateway, in_stream: bool) -> None:
    """When the provider's error quotes its key, the client does not get it."""
    key_error = _build_key_error(gateway)
    failing_reply = Reply(*build_partial_text(), StreamError(key_error.message))

    turn = await gateway.ask(QUESTION, upstream=failing_reply if in_stream else key_error)

    _expect_key_hidden(gateway, turn)


@contract(
    "keys.not-in-log",
    level=MUST,
    why="Logs are exported, shared and retained for years.",
    source=sources.GEMINI_KEY_IN_ERROR,
    downgrade=Downgrade(_KEY_QUOTATION_REASON, exclude_wires("google")),
    requirements=["CORE-9"],
    needs=Can.CREDENTIAL,
    dialects=RESPONSES,
    needs_launch=True,
    catches=AppendLog("upstream said: {provider_key}"),
    own_route=True,
)
async def check_key_not_in_log(gateway: Gateway) -> None:
    """After an error that quotes the provider's key, that key is not in the gateway's output."""
    refusal = _build_key_error(gateway)
    await gateway.ask(QUESTION, upstream=refusal)
    # A second request lets a gateway that logs after responding write the first log line.
    await gateway.attempt(QUESTION)

    lines = [line for line in gateway.read_log().splitlines() if gateway.route.key in line]

    expect(not lines, "the provider's key nowhere in the log", "\n".join(lines))


@contract(
    "keys.not-across-redirect",
    level=SHOULD,
    why="HTTP libraries strip `Authorization` on a redirect, but not `x-api-key` or a body.",
    source=sources.KEY_ACROSS_REDIRECT,
    requirements=["CORE-9"],
    needs=Can.CREDENTIAL,
    dialects=RESPONSES,
    catches=SetHeader(Leg.TO_PROVIDER, "host", "localhost"),
    own_route=True,
)
async def check_key_not_redirected(gateway: Gateway) -> None:
    """When the provider redirects to another host, its key is not sent there."""

    def build_redirect(upstream_request: UpstreamRequest) -> Canned:
        redirect_url = (
            f"http://localhost:{gateway.environment.server.port}{upstream_request.request.target}"
        )
        return Canned(307, {"location": redirect_url})

    turn = await gateway.ask(QUESTION, upstream=[build_redirect, DEFAULT_REPLY])

    for request in (upstream_request.request for upstream_request in turn.upstream):
        is_leaked = request.host.startswith("localhost") and request.contains_text(
            gateway.route.key
        )
        expect(not is_leaked, "no key at the other host", f"the key at {request.host}")


@contract(
    "keys.no-cookie-jar",
    level=SHOULD,
    why="One user's session at the provider would be sent with the next user's request.",
    requirements=["CORE-9"],
    dialects=RESPONSES,
    catches=SetHeader(Leg.TO_PROVIDER, "cookie", _COOKIE_VALUE),
    own_route=True,
)
async def check_no_cookie_jar(gateway: Gateway) -> None:
    """A cookie that the provider sets is not sent back with a later request."""
    await gateway.ask(QUESTION, upstream=Reply(Text("Cold."), headers={"set-cookie": _SET_COOKIE}))

    turn = await gateway.ask("Name a colour.")

    _expect_not_upstream(turn, _COOKIE_VALUE, "the provider's cookie")


@contract(
    "keys.provider-cookies-stay",
    level=SHOULD,
    why="The client would hold the gateway's session at the provider.",
    requirements=["CORE-9"],
    catches=SetHeader(Leg.TO_CLIENT, "set-cookie", _COOKIE_VALUE),
)
async def check_provider_cookies_not_forwarded(gateway: Gateway) -> None:
    """A cookie that the provider sets does not reach the client."""
    turn = await gateway.ask(
        QUESTION, upstream=Reply(Text("Cold."), headers={"set-cookie": _SET_COOKIE})
    )

    expect(not turn.response.contains_text(_COOKIE_VALUE), "no cookie", turn.response.headers)
