"""The vendors' SDKs parse the scripted provider's replies, and raise on its errors."""

import anthropic
import ollama
import openai
import pytest
from google import genai

from conformance.model.answer import Usage
from conformance.model.script import Fault, Noise, Refusal, Reply, StreamError, Text, Thinking
from conformance.tests.oracles import build_expected_result, get_supported_replies, serve_reply
from conformance.tests.sdk_readers import (
    read_azure,
    read_chat,
    read_gemini,
    read_messages,
    read_ollama,
    read_responses,
)

pytestmark = pytest.mark.filterwarnings("ignore:Inheritance class AiohttpClientSession")
GOOGLE_AND_OLLAMA_READERS = {"google": read_gemini, "ollama-native": read_ollama}
OPENAI_AND_ANTHROPIC_READERS = {
    "openai-chat": read_chat,
    "openai-responses": read_responses,
    "azure-openai": read_azure,
    "anthropic": read_messages,
}
READERS = OPENAI_AND_ANTHROPIC_READERS | GOOGLE_AND_OLLAMA_READERS


async def fetch_with_sdk(wire, reply, stream):
    async with serve_reply(wire, reply) as (url, question):
        return await READERS[wire](url, "key", "a-model", question, stream)


@pytest.mark.parametrize("stream", [True, False], ids=["streaming", "non-streaming"])
@pytest.mark.parametrize(
    ("wire", "name"), [(wire, name) for wire in READERS for name in get_supported_replies(wire)]
)
async def test_sdk_parses_scripted_content(wire, name, stream):
    reply = get_supported_replies(wire)[name]

    assert await fetch_with_sdk(wire, reply, stream) == build_expected_result(reply)


@pytest.mark.parametrize("wire", OPENAI_AND_ANTHROPIC_READERS)
@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (Fault.INVALID, "BadRequestError"),
        (Fault.UNAUTHENTICATED, "AuthenticationError"),
        (Fault.RATE_LIMITED, "RateLimitError"),
        (Fault.SERVER_ERROR, "InternalServerError"),
    ],
)
async def test_sdk_raises_on_error_status(wire, fault, error):
    with pytest.raises(
        getattr(anthropic if wire == "anthropic" else openai, error), match="No luck"
    ):
        await fetch_with_sdk(wire, Refusal(fault, "No luck."), stream=True)


@pytest.mark.parametrize("wire", ["openai-chat", "anthropic"])
async def test_sdk_raises_on_stream_error(wire):
    with pytest.raises((openai.APIError, anthropic.APIError), match="No luck"):
        await fetch_with_sdk(wire, Reply(Text("Cold"), StreamError("No luck.")), stream=True)


@pytest.mark.parametrize("wire", GOOGLE_AND_OLLAMA_READERS)
async def test_sdk_ignores_unknown_event(wire):
    reply = Reply(Text("Cold"), Noise.UNKNOWN_EVENT, Text(" and clear."))

    assert await fetch_with_sdk(wire, reply, stream=True) == build_expected_result(reply)


async def test_gemini_reports_reasoning_tokens_separately():
    reply = Reply(Thinking("Hm."), Text("Cold."), usage=Usage(10, 95, reasoning=90))

    assert await fetch_with_sdk("google", reply, stream=True) == build_expected_result(reply)


@pytest.mark.parametrize("wire", GOOGLE_AND_OLLAMA_READERS)
@pytest.mark.parametrize(
    "response",
    [Refusal(Fault.RATE_LIMITED, "No luck."), Reply(Text("Cold"), StreamError("No luck."))],
    ids=["refusal", "in-stream"],
)
async def test_google_and_ollama_sdks_raise_on_error(wire, response):
    with pytest.raises((genai.errors.APIError, ollama.ResponseError), match="No luck"):
        await fetch_with_sdk(wire, response, stream=True)
