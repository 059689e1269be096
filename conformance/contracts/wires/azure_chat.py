"""Azure OpenAI's Chat Completions, where it differs from the Chat wire."""

from conformance.codecs import sse
from conformance.harness.assertions import (
    expect,
    expect_completed,
    expect_equal,
    expect_filter_stop,
)
from conformance.harness.contract import MUST, SHOULD, contract
from conformance.harness.fault_injection import (
    RewriteUrl,
    SetHeader,
    SetStatus,
    replace_reply,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION
from conformance.model import cloud_sources, sources
from conformance.model.legs import Leg
from conformance.model.script import Ending, Reply, StreamError, Text, build_json_response
from conformance.wires.azure_chat.reply import build_annotation_chunk, build_filter_results

AZURE_CHAT_WIRES = ["azure-chat"]


@contract(
    "azure-chat.endpoint",
    level=MUST,
    why="Another path is a 404, and so is a deployment's path without `api-version`.",
    source=sources.AZURE_CLIENT,
    catches=RewriteUrl("/openai/", "/"),
    wires=AZURE_CHAT_WIRES,
    expected_violations=["AZ1"],
)
async def check_endpoint(gateway: Gateway) -> None:
    """A request goes to the deployment's path with `api-version`, or to the v1 API."""
    path = (await gateway.ask(QUESTION)).upstream_request.request.path

    deployment_path = f"/openai/deployments/{gateway.route.model}/chat/completions"
    expect(path in (deployment_path, "/openai/v1/chat/completions"), deployment_path, path)


@contract(
    "azure-chat.key-header",
    level=SHOULD,
    why="Outside the v1 API, Azure reads a Bearer token as an Entra token.",
    source=sources.AZURE_CLIENT,
    catches=SetHeader(Leg.TO_PROVIDER, "api-key", None),
    wires=AZURE_CHAT_WIRES,
)
async def check_key_header(gateway: Gateway) -> None:
    """The key goes in `api-key`."""
    headers = (await gateway.ask(QUESTION)).upstream_request.request.headers

    expect_equal("`api-key`", headers.get("api-key"), gateway.route.key)


@contract(
    "azure-chat.filter-annotations",
    level=MUST,
    why="With the asynchronous filter every stream has such chunks, so every turn would fail.",
    source=cloud_sources.AZURE_FILTER_STREAMING,
    catches=replace_reply(Reply(Text("Cold"), StreamError("KeyError: 'delta'"))),
    wires=AZURE_CHAT_WIRES,
)
async def check_filter_annotations(gateway: Gateway) -> None:
    """A chunk with filter results and no `delta` does not interrupt the text."""
    reply = Reply(Text("Cold"), build_annotation_chunk(), Text(" and clear."))

    expect_completed(await gateway.ask(QUESTION, upstream=reply), "Cold and clear.")


@contract(
    "azure-chat.filter-stop",
    level=MUST,
    why="The client would present text that the filter blocked as a complete response.",
    source=cloud_sources.AZURE_FILTER_STREAMING,
    catches=replace_reply(Reply(Text("Cold"))),
    wires=AZURE_CHAT_WIRES,
    after=["azure-chat.filter-annotations", "stop.filter"],
)
async def check_asynchronous_filter_stop(gateway: Gateway) -> None:
    """`content_filter` in a chunk with no `delta` ends the turn as filtered."""
    reply = Reply(
        Text("Cold"), build_annotation_chunk(is_filtered=True), sse.DONE, Ending.CLEAN_EOF
    )

    expect_filter_stop(await gateway.ask(QUESTION, upstream=reply))


@contract(
    "azure-chat.filtered-prompt",
    level=SHOULD,
    why="A client retries a server error, and the same prompt is filtered again.",
    source=cloud_sources.AZURE_CONTENT_FILTER,
    catches=SetStatus(500),
    wires=AZURE_CHAT_WIRES,
    own_route=True,
)
async def check_filtered_prompt(gateway: Gateway) -> None:
    """A prompt that the filter rejects is a client error with Azure's message."""
    message = (
        "The response was filtered due to the prompt triggering the content management policy."
    )
    inner_error = {
        "code": "ResponsibleAIPolicyViolation",
        "content_filter_result": build_filter_results(is_filtered=True),
    }
    error = {"message": message, "type": None, "param": "prompt", "code": "content_filter"}
    body = {"error": error | {"status": 400, "innererror": inner_error}}

    turn = await gateway.ask(QUESTION, upstream=build_json_response(body, 400))

    expect(turn.response.status in (200, 400), "HTTP 400, or a failed stream", turn.outcome)
    expect(turn.error and message in turn.error.message, repr(message), turn.outcome)
