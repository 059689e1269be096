"""The vendors' SDKs parse searches and citations from the scripted provider and the reference."""

import anthropic
import openai
import pytest
import pytest_asyncio
from google import genai

from conformance.clients import DIALECTS
from conformance.harness.environment import start_environment
from conformance.harness.gateway import open_gateway
from conformance.model.script import CitedText, Reply, Text
from conformance.model.search import Search, Source
from conformance.targets.routes import RoutePlan
from conformance.targets.target import load_target
from conformance.tests.oracles import serve_reply
from conformance.tests.sdk_readers import build_client_options
from conformance.upstream.provider import Script
from conformance.wires import get_wire

pytestmark = [
    pytest.mark.asyncio(loop_scope="module"),
    pytest.mark.filterwarnings("ignore:Inheritance class AiohttpClientSession"),
    pytest.mark.parametrize("stream", [True, False], ids=["streaming", "non-streaming"]),
]

SOURCE = Source("https://weather.example/oslo", "Oslo forecast")
QUERY, CITED_SPAN = "weather in Oslo", "-3 °C"
REPLY = Reply(Search(QUERY, [SOURCE]), Text("🫐 It is "), CitedText(SOURCE, CITED_SPAN), Text("."))
SEARCH_WIRES = ("openai-responses", "anthropic", "google")


def validate_model(model):
    """Validate `model` against its type: the SDKs construct responses without validation."""
    type(model).model_validate(model.model_dump(exclude_unset=True, warnings=False))


async def check_responses(url, key, model, question, stream):
    fields = {"model": model, "input": question, "tools": [{"type": "web_search"}]}
    async with openai.AsyncOpenAI(**build_client_options(openai, url, key)) as client:
        if stream:
            async with client.responses.stream(**fields) as events:
                response = await events.get_final_response()
        else:
            response = await client.responses.create(**fields)
    items = {item.type: item for item in response.output}
    search, (part,) = items["web_search_call"], items["message"].content
    (citation,) = part.annotations
    validate_model(search)
    validate_model(citation)
    assert (search.action.query, search.action.sources[0].url) == (QUERY, SOURCE.url)
    assert Source(citation.url, citation.title) == SOURCE
    assert part.text[citation.start_index : citation.end_index] == CITED_SPAN


async def check_messages(url, key, model, question, stream):
    fields = {"model": model, "max_tokens": 99, "messages": [{"role": "user", "content": question}]}
    fields["tools"] = [{"type": "web_search_20250305", "name": "web_search"}]
    options = build_client_options(anthropic, url.removesuffix("/v1"), key)
    async with anthropic.AsyncAnthropic(**options) as client:
        if stream:
            async with client.messages.stream(**fields) as events:
                message = await events.get_final_message()
        else:
            message = await client.messages.create(**fields)
    blocks = {block.type: block for block in message.content}
    call, result = blocks["server_tool_use"], blocks["web_search_tool_result"]
    (text_block,) = (block for block in message.content if getattr(block, "citations", None))
    (citation,) = text_block.citations
    for sdk_object in (call, result, citation):
        validate_model(sdk_object)
    assert (call.input, result.tool_use_id) == ({"query": QUERY}, call.id)
    assert result.content[0].url == SOURCE.url
    assert Source(citation.url, citation.title) == SOURCE
    assert CITED_SPAN in text_block.text


async def check_chat(url, key, model, question, stream):
    fields = {"model": model, "messages": [{"role": "user", "content": question}]}
    async with openai.AsyncOpenAI(**build_client_options(openai, url, key)) as client:
        if stream:
            async with client.chat.completions.stream(**fields, web_search_options={}) as events:
                completion = await events.get_final_completion()
        else:
            completion = await client.chat.completions.create(**fields, web_search_options={})
    message = completion.choices[0].message
    (annotation,) = message.annotations
    validate_model(annotation)
    citation = annotation.url_citation
    assert Source(citation.url, citation.title) == SOURCE
    assert message.content[citation.start_index : citation.end_index] == CITED_SPAN


async def check_gemini(url, key, model, question, stream):
    async with genai.Client(
        vertexai=False, api_key=key, http_options={"base_url": url}
    ).aio as client:
        fields = {
            "model": model,
            "contents": question,
            "config": {"tools": [{"google_search": {}}]},
        }
        if stream:
            chunks = [
                chunk async for chunk in await client.models.generate_content_stream(**fields)
            ]
        else:
            chunks = [await client.models.generate_content(**fields)]
    metadata = chunks[-1].candidates[0].grounding_metadata
    text_bytes = "".join(chunk.text or "" for chunk in chunks).encode()
    segment = metadata.grounding_supports[0].segment
    assert metadata.web_search_queries == [QUERY]
    assert metadata.grounding_chunks[0].web.uri == SOURCE.url
    assert text_bytes[segment.start_index : segment.end_index].decode() == CITED_SPAN


CHECKS = {
    "openai-responses": check_responses,
    "anthropic": check_messages,
    "openai-chat": check_chat,
    "google": check_gemini,
}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def environment():
    plans = [RoutePlan(get_wire(name)) for name in SEARCH_WIRES]
    async with start_environment(load_target("reference"), plans) as environment:
        yield environment


@pytest.mark.parametrize("wire", CHECKS)
async def test_sdk_parses_scripted_search(wire, stream):
    async with serve_reply(wire, REPLY) as (url, question):
        await CHECKS[wire](url, "key", "a-model", question, stream)


@pytest.mark.parametrize("check_client", [check_responses, check_messages, check_chat])
@pytest.mark.parametrize("wire", SEARCH_WIRES)
async def test_sdk_parses_reference_search(environment, wire, check_client, stream):
    target = environment.rendered_target
    route = target.routes[RoutePlan(get_wire(wire)).name]
    with open_gateway(environment, route, DIALECTS["responses"]) as gateway:
        gateway.registration.script = Script([REPLY])
        model, question = target.render_model_name(route), f"Weather? {gateway.registration.token}"

        await check_client(target.url, target.client_key, model, question, stream)
