"""Token counting: the counting endpoints of Messages, Responses and Gemini."""

from urllib.parse import quote

from conformance.harness.assertions import expect, expect_equal
from conformance.harness.contract import SHOULD, contract, each
from conformance.harness.fault_injection import Rewrite, SetKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, RED_IMAGE, TOOLS
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import Media, Part, Prompt, Tool, user
from conformance.model.http import Request
from conformance.model.json_data import encode_json, get_path, parse_json
from conformance.model.legs import Leg
from conformance.model.script import Canned, build_json_response
from conformance.wires import list_wires

_COUNT_PATHS = {
    "messages": "messages/count_tokens",
    "responses": "responses/input_tokens",
    "gemini": "models/{model}:countTokens",
}
_INPUT_FIELDS = ("model", "messages", "system", "input", "instructions", "tools")
_COUNTING_WIRES = [wire.name for wire in list_wires() if wire.token_count_suffix]
_SOURCES = (
    sources.CLAUDE_CODE_GATEWAY_PROTOCOL,
    "https://github.com/ranxianglei/billion-context/pull/72",
)
_PROVIDER_COUNT = 43_210
_RELATIVE_TOLERANCE = 0.25
_PROSE_SAMPLE = (
    "The harbour froze in the second week of January, and the ferries stayed at their moorings "
    "until the icebreaker arrived. Nobody in the village could remember a colder winter, although "
    "the older fishermen insisted that they had once walked to the lighthouse and back. "
)
_CODE_SAMPLE = '''def merge_intervals(intervals: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the union of the closed intervals."""
    merged = []
    for start, end in sorted(intervals):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged

'''
# Each text, with its token count in OpenAI's `o200k_base` encoding.
_TEXT_SAMPLES = {"prose": (_PROSE_SAMPLE * 25, 1_301), "code": (_CODE_SAMPLE * 12, 1_152)}


async def _count_tokens(gateway: Gateway, *parts: Part, tools: list[Tool] | None = None) -> int:
    """Return the gateway's count for a user message of `parts`, and `tools`."""
    prompt = Prompt(
        [user(f"(ref {gateway.registration.token})", *parts)],
        tools=tools or (),
        model=gateway.environment.rendered_target.render_model_name(gateway.route),
    )
    body = gateway.dialect.build_body(prompt)
    data = encode_json({name: body[name] for name in _INPUT_FIELDS if name in body})
    field = "input_tokens"
    if gateway.dialect.name == "gemini":
        # `countTokens` accepts tools only inside `generateContentRequest`.
        request = {"generateContentRequest": body | {"model": f"models/{prompt.model}"}}
        field, data = "totalTokens", encode_json(request if tools else body)
    path = _COUNT_PATHS[gateway.dialect.name].format(model=quote(str(prompt.model), safe="/:@"))
    response = await gateway.send_request("POST", path, data)
    token_count = get_path(parse_json(response.body), field)
    expect(
        response.status == 200 and type(token_count) is int,
        f"HTTP 200 with an integer `{field}`",
        f"HTTP {response.status}: {response.body!r}",
    )
    return int(token_count)


def _serve_count(gateway: Gateway, token_count: int) -> list[Request]:
    """Serve `token_count` on the wire's counting endpoint, and return the live request list.

    The counting endpoints of other wires return 404 to this case.
    """

    def is_count_request(request: Request) -> bool:
        return gateway.registration.token.encode() in gateway.wire.unwrap_body(
            request.body
        ) and any(wire.is_token_count_request(request) for wire in list_wires())

    def render_response(request: Request) -> Canned:
        if gateway.wire.is_token_count_request(request):
            return gateway.wire.render_token_count(token_count)
        return build_json_response({"error": {"message": "Resource not found."}}, 404)

    return gateway.serve_auxiliary(is_count_request, render_response)


@contract(
    "tokens.count",
    level=SHOULD,
    why="Clients decide from the count when to compact, so a wrong one overflows the context.",
    source=_SOURCES,
    dialects=tuple(_COUNT_PATHS),
    catches=SetKey(Leg.TO_CLIENT, "input_tokens", 100),
)
@each(sample=_TEXT_SAMPLES)
async def check_token_count(gateway: Gateway, sample: tuple[str, int]) -> None:
    """The count of prose or code is within 25% of a current tokenizer's, without generation."""
    text, expected_count = sample
    _serve_count(gateway, expected_count)

    token_count = await _count_tokens(gateway, text)

    is_accurate = abs(token_count - expected_count) <= _RELATIVE_TOLERANCE * expected_count
    expect(is_accurate, f"within 25% of {expected_count} tokens", token_count)
    expect_equal("generation requests:", len(gateway.registration.script.requests), 0)


@contract(
    "tokens.from-provider",
    level=SHOULD,
    why="Only the provider has the model's tokenizer, and it counts without charge.",
    source=_SOURCES,
    wires=_COUNTING_WIRES,
    dialects=tuple(_COUNT_PATHS),
    catches=Rewrite(Leg.TO_PROVIDER, "get_time", "other"),
)
async def check_provider_count(gateway: Gateway) -> None:
    """A provider that counts tokens receives the messages and tools, and its count is returned."""
    requests = _serve_count(gateway, _PROVIDER_COUNT)

    token_count = await _count_tokens(gateway, QUESTION, tools=TOOLS)

    expect_equal("the token count", token_count, _PROVIDER_COUNT)
    expect(requests, "a counting request upstream", "none")
    body = gateway.wire.unwrap_body(requests[-1].body)
    for text in (QUESTION, *(tool.name for tool in TOOLS)):
        expect(text.encode() in body, f"{text!r} upstream", body)


@contract(
    "tokens.tools-and-images",
    level=SHOULD,
    why="An agent's tools are thousands of tokens, and base64 counted as text is far too many.",
    source=_SOURCES,
    wires=[wire.name for wire in list_wires() if not wire.token_count_suffix],
    needs=Can.IMAGES,
    dialects=tuple(_COUNT_PATHS),
    after=["tokens.count"],
    catches=SetKey(Leg.TO_CLIENT, "input_tokens", 100),
)
async def check_tool_and_image_estimates(gateway: Gateway) -> None:
    """An estimate includes tools and images, and does not count an image's base64 as text."""
    padded_image = Media(RED_IMAGE.media_type, RED_IMAGE.data[:-4] + "QUJD" * 50_000)
    _serve_count(gateway, _PROVIDER_COUNT)
    text_token_count = await _count_tokens(gateway, QUESTION)

    tool_token_count = await _count_tokens(gateway, QUESTION, tools=TOOLS) - text_token_count
    image_token_count = await _count_tokens(gateway, QUESTION, padded_image) - text_token_count

    expect(
        20 <= tool_token_count <= 1_000, "20 to 1,000 tokens for two small tools", tool_token_count
    )
    expect(0 < image_token_count <= 5_000, "1 to 5,000 tokens for an image", image_token_count)
