"""SigV4, guardrails, beta flags and model families on Bedrock."""

from conformance.contracts.wires.bedrock import BEDROCK_WIRES
from conformance.contracts.wires.converse import CONVERSE_WIRES
from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_requests,
)
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import Rewrite, SetHeader, SetKey, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, TOOLS, build_weather_call
from conformance.model.legs import Leg
from conformance.model.script import Fault, Frame, Refusal, Reply, Text, ToolCall
from conformance.wires.base import Setup
from conformance.wires.bedrock.sigv4 import ACCESS_KEY_ID, SECRET_ACCESS_KEY

_SIGV4_SETTINGS = {
    "apiKey": "",
    "region": "eu-west-3",
    "awsAccessKeyId": ACCESS_KEY_ID,
    "awsSecretAccessKey": SECRET_ACCESS_KEY,
    "awsSessionToken": "{key}",
    "retryOn429": {"intervalMs": 100},
}
_PROFILE_ARN = "arn:aws:bedrock:eu-west-3:123456789012:application-inference-profile/abc123"
_INVALID_BETA_ERROR = Refusal(Fault.INVALID, "invalid beta flag")
_REPLY = Reply(Text("Cold."))


@contract(
    "bedrock.sigv4",
    level=PROFILE,
    why="Most AWS accounts use IAM credentials, and each attempt needs a valid signature.",
    catches=Rewrite(Leg.TO_PROVIDER, "Oslo", "Rome"),
    wires=BEDROCK_WIRES,
    expected_violations=["BR1"],
)
@each(
    signing_setup={
        "model-id": Setup("own-sigv4", _SIGV4_SETTINGS),
        "arn": Setup("own-sigv4-arn", _SIGV4_SETTINGS, model=_PROFILE_ARN),
    }
)
async def check_sigv4(gateway: Gateway, signing_setup: Setup) -> None:
    """Without `apiKey`, the first attempt and a retry are signed for the configured region."""
    turn = await gateway.ask(QUESTION, upstream=[Refusal(Fault.RATE_LIMITED), _REPLY])

    expect_completed(turn, "Cold.")
    expect_requests(turn, 2)
    for headers in (attempt.request.headers for attempt in turn.upstream):
        authorization = headers.get("authorization", "")
        is_scoped = ACCESS_KEY_ID in authorization and "/eu-west-3/bedrock/" in authorization
        expect(is_scoped, "a signature for eu-west-3", authorization)
        expect_equal("the session token", headers.get("x-amz-security-token"), gateway.route.key)


@contract(
    "bedrock.session-token-redacted",
    level=PROFILE,
    why="AWS's signature error quotes the canonical request, which has the session token.",
    catches=SetHeader(Leg.TO_CLIENT, "x-debug", "{provider_key}"),
    wires=BEDROCK_WIRES,
    setup=Setup("own-sigv4", _SIGV4_SETTINGS),
)
async def check_session_token_redaction(gateway: Gateway) -> None:
    """An error that quotes the session token reaches the client without it."""
    rejection = Refusal(Fault.FORBIDDEN, f"x-amz-security-token:{gateway.route.key}")

    turn = await gateway.ask(QUESTION, upstream=rejection)

    expect(not turn.response.contains_text(gateway.route.key), "no token", turn.response.body)


@contract(
    "bedrock.guardrail-setting",
    level=PROFILE,
    why="A request without the guardrail bypasses the operator's content policy.",
    catches=SetHeader(Leg.TO_PROVIDER, "x-amzn-bedrock-guardrailidentifier", None),
    wires=BEDROCK_WIRES,
    setup=Setup("own-guardrail", {"guardrail": {"identifier": "gr1", "version": "2"}}),
)
async def check_guardrail_setting(gateway: Gateway) -> None:
    """`guardrail` is sent in Converse's body, and in InvokeModel's headers."""
    upstream_request = (await gateway.ask(QUESTION)).upstream_request

    headers = upstream_request.request.headers
    guardrail = upstream_request.body.get("guardrailConfig") or {
        "guardrailIdentifier": headers.get("x-amzn-bedrock-guardrailidentifier"),
        "guardrailVersion": headers.get("x-amzn-bedrock-guardrailversion"),
    }
    expect_equal(
        "the guardrail", guardrail, {"guardrailIdentifier": "gr1", "guardrailVersion": "2"}
    )


@contract(
    "bedrock.rejected-beta",
    level=PROFILE,
    why="Claude Code sends flags that Bedrock rejects, so every turn would fail.",
    catches=replace_reply(_INVALID_BETA_ERROR),
    wires=["bedrock-anthropic"],
    dialects=["messages"],
    setup=Setup("own-sigv4", _SIGV4_SETTINGS),
)
async def check_rejected_beta(gateway: Gateway) -> None:
    """After "invalid beta flag", the request is signed again and sent without its flags."""
    headers = {"anthropic-beta": "future-2031-01-01"}

    turn = await gateway.ask(QUESTION, headers=headers, upstream=[_INVALID_BETA_ERROR, _REPLY])

    expect_completed(turn, "Cold.")
    flags = [attempt.body.get("anthropic_beta") for attempt in turn.upstream]
    expect_equal("the flags of each attempt", flags, [["future-2031-01-01"], None])


@contract(
    "converse.other-model-family",
    level=PROFILE,
    why="Other models reject Claude's thinking options, cache points and default output limit.",
    catches=SetKey(Leg.TO_PROVIDER, "inferenceConfig", {"maxTokens": 8192}),
    wires=CONVERSE_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-llama", model="meta.llama3-3-70b-instruct-v1:0"),
)
async def check_other_model_family(gateway: Gateway) -> None:
    """A model that is not Claude receives no field that is specific to Claude."""
    turn = await gateway.ask(QUESTION, effort="high", extra={"prompt_cache_key": "session"})

    expect_equal("the fields", list(turn.upstream_request.body), ["messages"])
    request = turn.upstream_request.request
    expect(not request.contains_text("cachePoint"), "no cache point", request.body)


@contract(
    "converse.server-tool",
    level=PROFILE,
    why="Bedrock has executed the tool, and the client has no tool of that name.",
    catches=replace_reply(Reply(ToolCall("get_time"), build_weather_call())),
    wires=CONVERSE_WIRES,
)
async def check_server_tool(gateway: Gateway) -> None:
    """A `toolUse` of type `server_tool_use` is not delivered as a call for the client."""
    call = build_weather_call()
    start = {"toolUseId": "tooluse_1", "name": "nova_code_interpreter", "type": "server_tool_use"}
    arguments = {"input": '{"snippet":"6 * 7"}'}
    frames = [
        Frame({"contentBlockIndex": 1, "start": {"toolUse": start}}, "contentBlockStart"),
        Frame({"contentBlockIndex": 1, "delta": {"toolUse": arguments}}, "contentBlockDelta"),
        Frame({"contentBlockIndex": 1}, "contentBlockStop"),
    ]

    expect_calls(await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(call, *frames)), [call])
