"""Images and documents reach the model as media parts, and never as base64 text."""

import base64
from urllib.parse import urlsplit

from conformance.contracts._downgrades import select_wires
from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_in_order
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Downgrade, contract
from conformance.harness.fault_injection import Rewrite, transform_items
from conformance.harness.gateway import Gateway, MissingFeature, UpstreamNotReached
from conformance.harness.helpers import (
    BLUE_IMAGE,
    QUESTION,
    RED_IMAGE,
    TOOLS,
    UPSTREAM_LABEL,
    build_history_call,
    expect_images,
)
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import (
    Content,
    Item,
    Media,
    Prompt,
    RemoteImage,
    assistant,
    result,
    user,
)
from conformance.model.legs import Leg
from conformance.model.script import Canned
from conformance.wires import include_envelopes

_GIF = Media("image/gif", "R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs=")
_PDF = Media("application/pdf", base64.b64encode(b"%PDF-1.4\n% A forecast.\n%%EOF\n").decode())
_SWAPPED_IMAGE_FAULT = Rewrite(Leg.TO_GATEWAY, RED_IMAGE.data.replace("+", r"\+"), BLUE_IMAGE.data)
_IMAGE_AS_TEXT_FAULT = transform_items(lambda items: [*items, user(RED_IMAGE.url)])


def _serve_image(gateway: Gateway) -> RemoteImage:
    path = f"/{gateway.route.name}-{gateway.dialect.name}.png"
    image_response = Canned(
        200, {"content-type": RED_IMAGE.media_type}, [base64.b64decode(RED_IMAGE.data)]
    )
    gateway.serve_auxiliary(lambda request: request.path == path, image_response)
    return RemoteImage(f"https://pictures.wireproof.test{path}")


def _expect_no_base64(prompt: Prompt) -> None:
    expect(RED_IMAGE.data[:40] not in prompt.all_text, "no image data in any text", prompt.all_text)


@contract(
    "images.from-user",
    level=MUST,
    why="The model would describe an image that it did not receive.",
    source=sources.RESPONSES_INPUT_IMAGE,
    requirements=["IMG-1", "ANTH-3", "GOOG-3", "OLLAMA-7", "KIRO-2"],
    needs=Can.IMAGES,
    catches=_SWAPPED_IMAGE_FAULT,
)
async def check_user_images(gateway: Gateway) -> None:
    """Two images in a user message arrive as images, in order, with the text around them."""
    turn = await gateway.ask(user("Compare", RED_IMAGE, "with this one:", BLUE_IMAGE))

    expect_images(turn.sent.media, RED_IMAGE, BLUE_IMAGE)
    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, "Compare", "with this one:")


@contract(
    "images.media-type",
    level=MUST,
    why="Providers reject an image whose bytes do not match the declared media type.",
    source=sources.MESSAGES_IMAGE_SOURCE,
    requirements=["IMG-1"],
    needs=Can.IMAGES,
    wires=[
        *include_envelopes("openai-chat", "anthropic"),
        "openai-responses",
        "azure-openai",
        "google",
        "kiro",
        "devin",
    ],
    after=["images.from-user"],
    catches=Rewrite(Leg.TO_PROVIDER, "image/gif", "image/png"),
)
async def check_media_type(gateway: Gateway) -> None:
    """An image keeps its media type, or its data and media type are converted together."""
    turn = await gateway.ask(user("Look.", _GIF), may_reject=True)

    expect(len(turn.sent.media) == 1, "one image", turn.sent.media)
    upstream_image = turn.sent.media[0]
    expect(
        upstream_image.data != _GIF.data or upstream_image == _GIF,
        "the type image/gif",
        upstream_image.media_type,
    )


@contract(
    "images.alone",
    level=MUST,
    why="A pasted screenshot has no text, and a filter for empty messages discards it.",
    source=sources.RESPONSES_INPUT_IMAGE,
    needs=Can.IMAGES,
    dialects=RESPONSES,
    after=["images.from-user"],
    catches=transform_items(lambda items: items[:1]),
)
async def check_image_only_message(gateway: Gateway) -> None:
    """A user message with an image and no text arrives."""
    turn = await gateway.ask("I will send one.", assistant("Go on."), user(RED_IMAGE))

    expect_images(turn.sent.media, RED_IMAGE)


@contract(
    "images.in-earlier-turn",
    level=SHOULD,
    why="The model could not respond to a second question about the same image.",
    needs=Can.IMAGES | Can.CALL_HISTORY,
    dialects=RESPONSES,
    after=["images.from-user"],
    catches=_SWAPPED_IMAGE_FAULT,
)
async def check_earlier_image(gateway: Gateway) -> None:
    """An image from the previous turn is still in the request."""
    turn = await gateway.ask(user("Look.", RED_IMAGE), assistant("A square."), "Which colour?")

    expect_images(turn.sent.media, RED_IMAGE)


@contract(
    "images.in-result",
    level=MUST,
    why="The output of Codex's `view_image`, and of every screenshot tool, would be lost.",
    source=sources.LOST_RESULT_IMAGE,
    requirements=["CHAT-3", "IMG-1", "KIRO-2"],
    needs=Can.RESULT_IMAGES,
    after=["images.from-user", "history.round-trip", "images.never-as-text"],
    catches=_SWAPPED_IMAGE_FAULT,
)
async def check_result_image(gateway: Gateway) -> None:
    """An image in a tool result arrives as an image, with the result's text."""
    call = build_history_call()

    turn = await gateway.ask(QUESTION, call, result(call, "The radar:", RED_IMAGE), tools=TOOLS)

    expect_images(turn.sent.media, RED_IMAGE)
    expect("The radar:" in turn.sent.all_text, "the result's text upstream", turn.sent.all_text)


@contract(
    "images.in-parallel-results",
    level=MUST,
    why="An image that is moved to a separate message must not be placed between two results.",
    source=(sources.IMAGE_AS_TEXT, sources.IMAGE_IN_TOOL_MESSAGE),
    requirements=["CHAT-3"],
    needs=Can.RESULT_IMAGES,
    after=["images.in-result", "history.parallel"],
    expected_violations=["OC1", "OC2", "AN2"],
    catches=_SWAPPED_IMAGE_FAULT,
)
async def check_parallel_result_images(gateway: Gateway) -> None:
    """Two parallel results that each contain only an image are accepted, and both arrive."""
    oslo_call, bergen_call = build_history_call(), build_history_call("Bergen")
    history: list[Item] = [
        oslo_call,
        bergen_call,
        result(oslo_call, RED_IMAGE),
        result(bergen_call, BLUE_IMAGE),
    ]

    turn = await gateway.ask(QUESTION, *history, tools=TOOLS)

    expect_completed(turn)
    expect_images(turn.sent.media, RED_IMAGE, BLUE_IMAGE)


@contract(
    "images.never-as-text",
    level=MUST,
    why="As text, one screenshot is billed as a million tokens, and overflows the context.",
    source=sources.IMAGE_AS_TEXT,
    requirements=["IMG-2"],
    dialects=["responses", "messages", "gemini"],
    after=["history.round-trip"],
    catches=_IMAGE_AS_TEXT_FAULT,
)
async def check_no_base64_text(gateway: Gateway) -> None:
    """The data of an image, from the user or from a tool, is in no text field."""
    call = build_history_call()
    history: list[Item] = [user("Look.", RED_IMAGE), call, result(call, "The radar:", RED_IMAGE)]

    turn = await gateway.ask(*history, tools=TOOLS, may_reject=True)

    _expect_no_base64(turn.sent)


@contract(
    "images.by-url",
    level=MUST,
    why="The model would describe an image that it did not receive.",
    source=sources.RESPONSES_INPUT_IMAGE,
    needs=Can.REMOTE_IMAGES,
    after=["images.from-user"],
    needs_launch=True,
    catches=transform_items(
        lambda items: [user(item.text) for item in items if isinstance(item, Content)]
    ),
)
async def check_image_url(gateway: Gateway) -> None:
    """An image that is passed by URL arrives as that URL, or as the data that the URL serves."""
    remote_image = _serve_image(gateway)

    turn = await gateway.ask(user("Look.", remote_image), may_reject=True)

    parts = [part for message in turn.sent.messages for part in message.parts]
    expect(remote_image in parts or RED_IMAGE in parts, "the image", parts)


@contract(
    "images.document",
    level=MUST,
    why="The model would respond without the file that the request refers to.",
    source=sources.RESPONSES_INPUT_FILE,
    catches=transform_items(
        lambda items: [user(item.text) for item in items if isinstance(item, Content)]
    ),
)
async def check_pdf_document(gateway: Gateway) -> None:
    """A PDF arrives as a document, or the request is rejected."""
    turn = await gateway.ask(user("Sum this up.", _PDF), may_reject=True)

    expect_equal("the documents", turn.sent.media, [_PDF])


@contract(
    "images.large",
    level=MUST,
    why="Screenshots are this large, and web frameworks default to a limit of 100 KB or 1 MB.",
    source=sources.RESPONSES_INPUT_IMAGE,
    needs=Can.IMAGES,
    wires=include_envelopes("openai-chat", "anthropic"),
    dialects=RESPONSES,
    after=["images.from-user"],
    catches=Rewrite(Leg.TO_PROVIDER, "AAAAAAAA", ""),
)
async def check_large_image(gateway: Gateway) -> None:
    """An image of 1.2 MB arrives."""
    # Decoders ignore what follows a PNG's last chunk.
    padded_data = base64.b64decode(RED_IMAGE.data) + bytes(1_200_000)
    large_image = Media(RED_IMAGE.media_type, base64.b64encode(padded_data).decode())

    prompt = (await gateway.ask(user("Look.", large_image))).sent

    expect(len(prompt.media) == 1, "one image", f"{len(prompt.media)}")
    is_intact = prompt.media[0] == large_image or not prompt.media[0].data.startswith(
        RED_IMAGE.data[:60]
    )
    expect(
        is_intact, "the complete image, or a conversion", f"{len(prompt.media[0].data)} characters"
    )


@contract(
    "images.url-without-a-field",
    level=MUST,
    why="The model would describe an image that it did not receive.",
    source=(sources.OLLAMA_IMAGE_URL, sources.RESPONSES_INPUT_IMAGE),
    downgrade=Downgrade(
        "Ollama explicitly rejects the client's own URL.", select_wires("ollama-native")
    ),
    lacks=Can.REMOTE_IMAGES,
    dialects=RESPONSES,
    needs_launch=True,
    catches=transform_items(
        lambda items: [user(item.text) for item in items if isinstance(item, Content)]
    ),
)
async def check_unsupported_image_url(gateway: Gateway) -> None:
    """On other wires, an image URL is fetched, forwarded, marked as omitted, or rejected."""
    remote_image = _serve_image(gateway)

    try:
        turn = await gateway.ask(user("Look.", remote_image), may_reject=True)
    except UpstreamNotReached as violation:
        # A guard against SSRF resolves the host before it uses the suite's HTTP proxy.
        if urlsplit(remote_image.url).netloc in str(violation):
            raise MissingFeature("the gateway could not fetch the image offline") from None
        raise

    has_reference = "image" in turn.sent.said_by(
        "user"
    ).lower() or turn.upstream_request.request.contains_text(remote_image.url)
    has_image = any(media.data for media in turn.sent.media)
    expect(has_reference or has_image, "the image, its URL or a marker", turn.sent.items)


@contract(
    "images.text-document",
    level=MUST,
    why="The model would respond without the file that the request refers to.",
    source=sources.RESPONSES_INPUT_FILE,
    dialects=RESPONSES,
    after=["images.document"],
    catches=transform_items(
        lambda items: [user(item.text) for item in items if isinstance(item, Content)]
    ),
)
async def check_text_document(gateway: Gateway) -> None:
    """A text file arrives as a document or as its text, or the request is rejected."""
    file_text = "Frost until Friday."
    file = Media("text/plain", base64.b64encode(file_text.encode()).decode())

    turn = await gateway.ask(user("Sum this up.", file), may_reject=True)

    has_text = file_text in turn.sent.all_text or turn.upstream_request.request.contains_text(
        file_text
    )
    expect(
        has_text or turn.upstream_request.request.contains_text(file.data),
        "the file",
        turn.sent.items,
    )
