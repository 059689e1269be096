"""One request through each vendor's SDK. Streams use the SDK's accumulator."""

import json
import ssl

import anthropic
import ollama
import openai
from google import genai

from conformance.harness.helpers import TOOLS
from conformance.model.answer import Usage
from conformance.model.script import Stop
from conformance.tests.oracles import SdkResult

_EMPTY_TLS_CONTEXT = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
_STOP_REASONS = {
    "length": Stop.LENGTH,
    "max_output_tokens": Stop.LENGTH,
    "max_tokens": Stop.LENGTH,
    "content_filter": Stop.FILTER,
    "refusal": Stop.FILTER,
}
_GEMINI_STOP_REASONS = {"STOP": Stop.END, "MAX_TOKENS": Stop.LENGTH, "SAFETY": Stop.FILTER}
_OLLAMA_STOP_REASONS = {"stop": Stop.END, "length": Stop.LENGTH}


def build_client_options(sdk, url, key):
    http_client = sdk.DefaultAsyncHttpxClient(trust_env=False, verify=_EMPTY_TLS_CONTEXT)
    return {"base_url": url, "api_key": key, "max_retries": 0, "http_client": http_client}


async def read_chat(url, key, model, question, stream):
    async with openai.AsyncOpenAI(**build_client_options(openai, url, key)) as client:
        return await request_chat_completion(client, model, question, stream)


async def request_chat_completion(client, model, question, stream):
    functions = [{"name": tool.name, "parameters": tool.schema} for tool in TOOLS]
    fields = {
        "model": model,
        "messages": [{"role": "user", "content": question}],
        "tools": [{"type": "function", "function": function} for function in functions],
    }
    if stream:
        stream_options = {"include_usage": True}
        async with client.chat.completions.stream(
            **fields, stream_options=stream_options
        ) as events:
            await events.until_done()
            completion = events.current_completion_snapshot
    else:
        completion = await client.chat.completions.create(**fields)
    (choice,), usage = completion.choices, completion.usage
    functions = [call.function for call in choice.message.tool_calls or ()]
    return SdkResult(
        choice.message.content or "",
        getattr(choice.message, "reasoning_content", ""),
        [(function.name, json.loads(function.arguments)) for function in functions],
        _STOP_REASONS.get(choice.finish_reason, Stop.END),
        Usage(
            usage.prompt_tokens, usage.completion_tokens, usage.prompt_tokens_details.cached_tokens
        ),
    )


async def read_responses(url, key, model, question, stream):
    async with openai.AsyncOpenAI(**build_client_options(openai, url, key)) as client:
        return await _request_openai_response(client, model, question, stream)


async def read_azure(url, key, model, question, stream):
    async with openai.AsyncAzureOpenAI(
        api_version="v1", **build_client_options(openai, url, key)
    ) as client:
        return await _request_openai_response(client, model, question, stream)


async def _request_openai_response(client, model, question, stream):
    tools = [{"type": "function", "name": tool.name, "parameters": tool.schema} for tool in TOOLS]
    fields = {"model": model, "input": question, "tools": tools, "reasoning": {"summary": "auto"}}
    if stream:
        async with client.responses.stream(**fields) as events:
            received_events = [event async for event in events]
        response = received_events[-1].response
        deltas = [event for event in received_events if event.type == "response.output_text.delta"]
        assert (deltas[-1].snapshot if deltas else "") == response.output_text
    else:
        response = await client.responses.create(**fields)
    output, usage = response.output, response.usage
    return SdkResult(
        response.output_text,
        "".join(part.text for item in output if item.type == "reasoning" for part in item.summary),
        [
            (item.name, json.loads(item.arguments))
            for item in output
            if item.type == "function_call"
        ],
        Stop.END
        if response.status == "completed"
        else _STOP_REASONS[response.incomplete_details.reason],
        Usage(usage.input_tokens, usage.output_tokens, usage.input_tokens_details.cached_tokens),
    )


async def read_messages(url, key, model, question, stream):
    options = build_client_options(anthropic, url.removesuffix("/v1"), key)
    async with anthropic.AsyncAnthropic(**options) as client:
        return await request_anthropic_message(client, model, question, stream)


async def request_anthropic_message(client, model, question, stream):
    fields = {
        "model": model,
        "messages": [{"role": "user", "content": question}],
        "tools": [{"name": tool.name, "input_schema": tool.schema} for tool in TOOLS],
        "max_tokens": 4096,
        "thinking": {"type": "enabled", "budget_tokens": 1024},
    }
    if stream:
        async with client.messages.stream(**fields) as events:
            message = await events.get_final_message()
    else:
        message = await client.messages.create(**fields)
    blocks, usage = message.content, message.usage
    cached_tokens = usage.cache_read_input_tokens
    return SdkResult(
        "".join(block.text for block in blocks if block.type == "text"),
        "".join(block.thinking for block in blocks if block.type == "thinking"),
        [(block.name, block.input) for block in blocks if block.type == "tool_use"],
        _STOP_REASONS.get(message.stop_reason, Stop.END),
        Usage(usage.input_tokens + cached_tokens, usage.output_tokens, cached_tokens),
    )


async def read_gemini(url, key, model, question, stream):
    options = {"base_url": url, "retry_options": {"attempts": 1}}
    async with genai.Client(vertexai=False, api_key=key, http_options=options).aio as client:
        config = {"thinking_config": {"include_thoughts": True}}
        request = {"model": model, "contents": question, "config": config}
        if stream:
            response_stream = await client.models.generate_content_stream(**request)
            chunks = [chunk async for chunk in response_stream]
        else:
            chunks = [await client.models.generate_content(**request)]
    parts = [part for chunk in chunks for part in chunk.parts]
    usage = chunks[-1].usage_metadata
    reasoning_tokens = usage.thoughts_token_count or 0
    return SdkResult(
        text="".join(part.text or "" for part in parts if not part.thought),
        reasoning="".join(part.text for part in parts if part.thought),
        calls=[(call.name, call.args) for chunk in chunks for call in chunk.function_calls or ()],
        stop=_GEMINI_STOP_REASONS[chunks[-1].candidates[0].finish_reason.value],
        usage=Usage(
            usage.prompt_token_count,
            usage.candidates_token_count + reasoning_tokens,
            cached=usage.cached_content_token_count or 0,
            reasoning=reasoning_tokens,
        ),
    )


async def read_ollama(url, key, model, question, stream):
    async with ollama.AsyncClient(url, trust_env=False) as client:
        response = await client.chat(model, [{"role": "user", "content": question}], stream=stream)
        records = [record async for record in response] if stream else [response]
    messages, last_record = [record.message for record in records], records[-1]
    calls = [call.function for message in messages for call in message.tool_calls or ()]
    return SdkResult(
        text="".join(message.content for message in messages),
        reasoning="".join(message.thinking or "" for message in messages),
        calls=[(call.name, call.arguments) for call in calls],
        stop=_OLLAMA_STOP_REASONS[last_record.done_reason],
        usage=Usage(last_record.prompt_eval_count, last_record.eval_count),
    )
