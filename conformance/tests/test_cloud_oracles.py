"""The cloud SDKs parse the scripted replies, and the scripted provider verifies their SigV4."""

import asyncio
import json
from contextlib import closing

import anthropic
import boto3
import botocore.config
import botocore.exceptions
import botocore.session
import openai
import pytest

from conformance.model.answer import Usage
from conformance.model.script import Fault, Refusal, Reply, Stop, StreamError, Text
from conformance.tests.oracles import (
    SdkResult,
    build_expected_result,
    get_supported_replies,
    serve_reply,
)
from conformance.tests.sdk_readers import (
    build_client_options,
    request_anthropic_message,
    request_chat_completion,
)
from conformance.wires import get_wire
from conformance.wires.bedrock.converse import rules
from conformance.wires.bedrock.sigv4 import ACCESS_KEY_ID, SECRET_ACCESS_KEY

CONVERSE_STOP_REASONS = {"max_tokens": Stop.LENGTH, "content_filtered": Stop.FILTER}
SERVICE_MODEL = botocore.session.Session().get_service_model("bedrock-runtime")
SESSION = boto3.Session(ACCESS_KEY_ID, SECRET_ACCESS_KEY, "dummy-token", "us-east-1")
CLIENT_CONFIG = botocore.config.Config(retries={"total_max_attempts": 1}, proxies={})
BOTO_ERRORS = (botocore.exceptions.ClientError, botocore.exceptions.EventStreamError)


def build_keyless_options(url):
    options = build_client_options(anthropic, url, None)
    del options["api_key"]
    return options


async def read_azure_chat(url, model, question, stream):
    options = build_client_options(openai, url, "key")
    options["azure_endpoint"] = options.pop("base_url")
    async with openai.AsyncAzureOpenAI(api_version="2024-10-21", **options) as client:
        return await request_chat_completion(client, model, question, stream)


async def read_vertex(url, model, question, stream):
    options = build_keyless_options(url.partition("/projects/")[0])
    async with anthropic.AsyncAnthropicVertex(
        project_id="wireproof", region="us-east5", access_token="dummy", **options
    ) as client:
        return await request_anthropic_message(client, model, question, stream)


async def read_invoke(url, model, question, stream):
    async with anthropic.AsyncAnthropicBedrock(
        aws_access_key=ACCESS_KEY_ID,
        aws_secret_key=SECRET_ACCESS_KEY,
        aws_region="us-east-1",
        **build_keyless_options(url),
    ) as client:
        return await request_anthropic_message(client, model, question, stream)


def call_converse(url, model, question, stream, **credentials):
    fields = {"modelId": model, "messages": [{"role": "user", "content": [{"text": question}]}]}
    client = SESSION.client(
        "bedrock-runtime", endpoint_url=url, config=CLIENT_CONFIG, **credentials
    )
    with closing(client):
        if stream:
            return accumulate_events(client.converse_stream(**fields)["stream"])
        return client.converse(**fields)


def accumulate_events(events):
    """Return `events` as a Converse response, with one block for each text or reasoning delta."""
    blocks, response = [], {}
    for event in events:
        ((event_type, fields),) = event.items()
        delta = fields.get("delta", {})
        if event_type == "contentBlockStart":
            blocks.append({"toolUse": fields["start"]["toolUse"] | {"input": ""}})
        elif "toolUse" in delta:
            blocks[-1]["toolUse"]["input"] += delta["toolUse"]["input"]
        elif "reasoningContent" in delta:
            blocks.append({"reasoningContent": {"reasoningText": delta["reasoningContent"]}})
        elif delta:
            blocks.append(delta)
        else:
            response |= fields
    for call in (block["toolUse"] for block in blocks if "toolUse" in block):
        call["input"] = json.loads(call["input"] or "{}")
    return response | {"output": {"message": {"content": blocks}}}


async def read_converse(url, model, question, stream):
    response = await asyncio.to_thread(call_converse, url, model, question, stream)
    blocks, usage = response["output"]["message"]["content"], response["usage"]
    reasoning_blocks = (
        block.get("reasoningContent", {}).get("reasoningText", {}) for block in blocks
    )
    calls = (block["toolUse"] for block in blocks if "toolUse" in block)
    cached_tokens = usage.get("cacheReadInputTokens", 0)
    return SdkResult(
        "".join(block.get("text", "") for block in blocks),
        "".join(reasoning_block.get("text", "") for reasoning_block in reasoning_blocks),
        [(call["name"], call["input"]) for call in calls],
        CONVERSE_STOP_REASONS.get(response["stopReason"], Stop.END),
        Usage(usage["inputTokens"] + cached_tokens, usage["outputTokens"], cached_tokens),
    )


READERS = {
    "azure-chat": read_azure_chat,
    "vertex-anthropic": read_vertex,
    "bedrock-anthropic": read_invoke,
    "bedrock-converse": read_converse,
}


async def fetch_with_sdk(wire, reply, stream):
    async with serve_reply(wire, reply) as (url, question):
        return await READERS[wire](url, get_wire(wire).model, question, stream)


@pytest.mark.parametrize("stream", [True, False], ids=["streaming", "non-streaming"])
@pytest.mark.parametrize(
    ("wire", "name"), [(wire, name) for wire in READERS for name in get_supported_replies(wire)]
)
async def test_sdk_parses_scripted_content(wire, name, stream):
    reply = get_supported_replies(wire)[name]

    assert await fetch_with_sdk(wire, reply, stream) == build_expected_result(reply)


@pytest.mark.parametrize("wire", READERS)
@pytest.mark.parametrize(
    "response",
    [Refusal(Fault.RATE_LIMITED, "No luck."), Reply(Text("Cold"), StreamError("No luck."))],
    ids=["status", "in-stream"],
)
async def test_sdk_raises_on_error(wire, response):
    errors = (openai.APIError, anthropic.APIError, ValueError, *BOTO_ERRORS)

    with pytest.raises(errors, match="No luck"):
        await fetch_with_sdk(wire, response, stream=True)


async def test_boto3_parses_invoke_chunks():
    def list_event_types(url, question):
        message = {"role": "user", "content": question}
        body = {"anthropic_version": "bedrock-2023-05-31", "max_tokens": 9, "messages": [message]}
        client = SESSION.client("bedrock-runtime", endpoint_url=url, config=CLIENT_CONFIG)
        with closing(client):
            response = client.invoke_model_with_response_stream(
                modelId="m:0", body=json.dumps(body)
            )
            return [json.loads(event["chunk"]["bytes"])["type"] for event in response["body"]]

    async with serve_reply("bedrock-anthropic", Reply(Text("Cold."))) as (url, question):
        event_types = await asyncio.to_thread(list_event_types, url, question)

    assert (event_types[0], event_types[-1]) == ("message_start", "message_stop")


async def test_wrong_secret_key_is_rejected():
    credentials = {"aws_access_key_id": ACCESS_KEY_ID, "aws_secret_access_key": "wrong"}

    async with serve_reply("bedrock-converse", Reply(Text("Cold."))) as (url, question):
        with pytest.raises(botocore.exceptions.ClientError, match="signature does not match"):
            await asyncio.to_thread(call_converse, url, "m:0", question, False, **credentials)


def test_rule_constants_match_service_model():
    call_members = SERVICE_MODEL.shape_for("ToolUseBlock").members
    limits = {"min": 1, "max": rules.MAX_IDENTIFIER_LENGTH}

    assert set(SERVICE_MODEL.shape_for("ContentBlock").members) == rules.BLOCK_MEMBERS
    assert call_members["name"].metadata == limits | {"pattern": rules.TOOL_NAME_PATTERN}
    assert call_members["toolUseId"].metadata == limits | {"pattern": rules.CALL_ID_PATTERN}
    assert set(SERVICE_MODEL.shape_for("StopReason").enum) == {
        "tool_use",
        *get_wire("bedrock-converse").stop_reasons,
    }
