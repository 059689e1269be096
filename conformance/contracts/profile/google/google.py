"""Google: AI Studio, Vertex AI and Cloud Code Assist, signature replay, and generated images."""

import base64
import re
from urllib.parse import parse_qs

lazy from cryptography.hazmat.primitives.asymmetric import rsa
lazy from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from conformance.codecs import sse
from conformance.contracts.wires.google import GOOGLE_WIRES, build_thread_headers
from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_failed,
)
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import (
    DropKey,
    Rewrite,
    RewriteUrl,
    SetHeader,
    SetKey,
    SetStatus,
    drop_steps,
)
from conformance.harness.gateway import Gateway, MissingFeature
from conformance.harness.helpers import BLUE_IMAGE, QUESTION, RED_IMAGE, TOOLS, build_weather_call
from conformance.harness.turn import Turn
from conformance.model.conversation import result
from conformance.model.http import Request
from conformance.model.json_data import encode_json, get_path
from conformance.model.legs import Leg
from conformance.model.script import Frame, Pause, Reply, Step, Text, build_json_response
from conformance.wires.base import Setup, parse_json_body
from conformance.wires.google.reply import build_chunk, build_image_part

_PROJECT_ID = "wireproof-project"
_VERTEX_URL = "https://aiplatform.googleapis.com"
_STREAM_METHOD = "streamGenerateContent"
VERTEX_SETUP = Setup("vertex", {"googleMode": "vertex"}, url=_VERTEX_URL)
VERTEX_REGION_SETUP = Setup(
    "vertex-region",
    {"googleMode": "vertex", "project": _PROJECT_ID, "location": "europe-west4"},
    url=_VERTEX_URL,
)
# The launched gateway's environment names a credentials file, so no other source is searched.
_VERTEX_ADC_SETUP = Setup(
    "vertex-adc", {**VERTEX_REGION_SETUP.settings, "apiKey": ""}, url=_VERTEX_URL
)
CODE_ASSIST_SETUP = Setup(
    "code-assist", {"googleMode": "cloud-code-assist", "project": _PROJECT_ID}, provisional=True
)
IMAGE_SETUPS = [
    Setup(name, model=name)
    for name in (
        "gemini-3.1-flash-image",
        "gemini-2.0-flash-preview-image-generation",
        "gemini-3-pro-image-preview",
    )
]
_MEDIA_ONLY_SETUP = Setup("gemini-3-pro-image", model="gemini-3-pro-image")
ARTIFACT_LINK_PATTERN = re.compile(
    r"!\[[^\]]*\]\((/v1/opencodex/artifacts/[A-Za-z0-9][A-Za-z0-9._-]*)\)"
)
_SIGNATURE_LOSS_FAULT = SetKey(
    Leg.TO_PROVIDER, "thoughtSignature", "skip_thought_signature_validator"
)
_MIB = 1 << 20


@contract(
    "google.vertex-endpoint",
    level=PROFILE,
    why="Vertex AI has a host per region, and data must stay in the configured region.",
    requirements=["GOOG-2"],
    catches=RewriteUrl("/publishers/google", ""),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
)
@each(setup=[VERTEX_SETUP, VERTEX_REGION_SETUP])
async def check_vertex_endpoint(gateway: Gateway, setup: Setup) -> None:
    """With `googleMode: "vertex"` and a key, the URL has the model.

    It also has `project` and `location`, if they are set.
    """
    turn = await gateway.ask(QUESTION)

    request, url_prefix = turn.upstream_request.request, "aiplatform.googleapis.com/v1"
    if location := setup.settings.get("location"):
        url_prefix = f"{location}-{url_prefix}/projects/{_PROJECT_ID}/locations/{location}"
    url = f"{url_prefix}/publishers/google/models/{gateway.route.model}:{_STREAM_METHOD}"
    expect_equal("the URL", request.host + request.path, url)
    expect(
        request.headers.get("x-goog-api-key") == gateway.route.key,
        "the key",
        "a missing or different value",
    )
    expect_completed(turn)


def _build_service_account(token_url: str) -> bytes:
    """Build a dummy service account that uses `token_url`.

    The key is short because it protects nothing and must be fast to generate.
    """

    key = rsa.generate_private_key(65537, 1024)
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
    account = {"project_id": _PROJECT_ID, "client_email": "gateway@wireproof.example"}
    return encode_json(
        {"type": "service_account", "private_key": pem, "token_uri": token_url} | account
    )


def _is_jwt_grant(request: Request) -> bool:
    form = parse_qs(request.body.decode(errors="replace")) if request.path == "/token" else {}
    return form.get("grant_type") == ["urn:ietf:params:oauth:grant-type:jwt-bearer"]


@contract(
    "google.vertex-default-credentials",
    level=PROFILE,
    why="Most Vertex AI projects have a service account, and no API key.",
    requirements=["GOOG-2"],
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", None),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_VERTEX_ADC_SETUP,
    needs_launch=True,
)
async def check_vertex_default_credentials(gateway: Gateway) -> None:
    """Without a key, application default credentials are exchanged for a cached Bearer token."""
    token = "ya29.wireproof-access-token"
    grants = gateway.serve_auxiliary(
        _is_jwt_grant, build_json_response({"access_token": token, "expires_in": 3600})
    )
    account = _build_service_account(f"{gateway.environment.server.origin}/token")
    (gateway.home / "google-credentials.json").write_bytes(account)

    first_turn = await gateway.attempt(QUESTION)
    if not first_turn.upstream and "pip install" in first_turn.outcome:
        raise MissingFeature(first_turn.outcome)
    second_turn = await gateway.ask(QUESTION)

    expect_equal(
        "the tokens",
        [turn.upstream_request.request.bearer_token for turn in (first_turn, second_turn)],
        [token] * 2,
    )
    expect(len(grants) <= 1, "one token for both turns", f"{len(grants)} requests for one")
    expect_completed(second_turn)


@contract(
    "google.code-assist-envelope",
    level=PROFILE,
    why="Cloud Code Assist accepts a Gemini request only inside its envelope.",
    requirements=["GOOG-2"],
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", None),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=CODE_ASSIST_SETUP,
)
async def check_code_assist_envelope(gateway: Gateway) -> None:
    """`googleMode: "cloud-code-assist"` wraps the request and unwraps the response.

    The key is sent as a Bearer token.
    """
    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold", " and clear.")))

    request = turn.upstream_request.request
    expect_equal("the path", request.path, f"/v1internal:{_STREAM_METHOD}")
    expect(
        request.bearer_token == gateway.route.key,
        "the token as Bearer",
        "a missing or different value",
    )
    expect_equal("the project", parse_json_body(request).get("project"), _PROJECT_ID)
    expect(QUESTION in turn.sent.all_text, "the contents under `request`", turn.sent.all_text)
    expect_completed(turn, "Cold and clear.")


async def _replay_signature(gateway: Gateway, *, restart: bool) -> None:
    call = build_weather_call()
    first_turn = await gateway.ask(
        QUESTION, tools=TOOLS, headers=build_thread_headers(), upstream=Reply(call)
    )
    expect_calls(first_turn, [call])
    if restart:
        await gateway.restart()

    second_turn = await gateway.follow_up(
        first_turn, result(first_turn.executable_calls[0], "Snow.")
    )

    expect_equal(
        "the signatures",
        [upstream_call.signature for upstream_call in second_turn.sent.calls],
        [call.signature],
    )


@contract(
    "google.signature-in-mode",
    level=PROFILE,
    why="Each of Google's services requires its thought signatures on replay.",
    requirements=["GOOG-2", "GOOG-5"],
    catches=_SIGNATURE_LOSS_FAULT,
    wires=GOOGLE_WIRES,
)
@each(setup=[VERTEX_SETUP, CODE_ASSIST_SETUP])
async def check_signature_in_mode(gateway: Gateway, setup: Setup) -> None:
    """On Vertex AI and Cloud Code Assist, a call is replayed with its `thoughtSignature`."""
    await _replay_signature(gateway, restart=False)


@contract(
    "google.signature-after-restart",
    level=PROFILE,
    why="A gateway restart during a task would discard the model's reasoning.",
    requirements=["GOOG-6"],
    catches=_SIGNATURE_LOSS_FAULT,
    wires=GOOGLE_WIRES,
    restarts_gateway=True,
)
@each(setup={"": None, "vertex": VERTEX_SETUP, "code-assist": CODE_ASSIST_SETUP})
async def check_signature_after_restart(gateway: Gateway, setup: Setup | None) -> None:
    """A call made before the gateway restarted is replayed with its signature."""
    await _replay_signature(gateway, restart=True)


@contract(
    "google.image-modalities",
    level=PROFILE,
    why="A chat model generates images only on request, and a media-only model rejects the field.",
    requirements=["GOOG-7"],
    catches=DropKey(Leg.TO_PROVIDER, "responseModalities"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
)
@each(setup=[*IMAGE_SETUPS, _MEDIA_ONLY_SETUP])
async def check_image_modalities(gateway: Gateway, setup: Setup) -> None:
    """Only the three image-capable chat models get `responseModalities: ["TEXT", "IMAGE"]`."""
    turn = await gateway.ask("Draw a square.")

    modalities = get_path(turn.upstream_request.body, "generationConfig", "responseModalities")
    expect_equal(
        "the modalities", modalities, None if setup is _MEDIA_ONLY_SETUP else ["TEXT", "IMAGE"]
    )


async def run_image_turn(gateway: Gateway, *images: Step) -> Turn:
    """Run a turn in which the provider sends `images`."""
    return await gateway.ask("Draw a square.", upstream=Reply(*images))


def _extract_links(turn: Turn, expected_count: int) -> list[str]:
    expect_completed(turn)
    links = ARTIFACT_LINK_PATTERN.findall(turn.text)
    expect(
        len(set(links)) == expected_count,
        f"{expected_count} Markdown links to artifacts",
        turn.text,
    )
    return links


@contract(
    "google.image-artifact",
    level=PROFILE,
    why=(
        "A client can display a link. A file path exposes the gateway's disk, and is unusable "
        "remotely."
    ),
    requirements=["GOOG-8"],
    catches=Rewrite(Leg.TO_CLIENT, "/v1/opencodex/artifacts/", "file:///srv/artifacts/"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=IMAGE_SETUPS[0],
    needs_launch=True,
)
async def check_image_artifact(gateway: Gateway) -> None:
    """Each generated image is stored under `artifacts/`, and output as a link to its bytes."""
    turn = await run_image_turn(
        gateway,
        build_chunk(build_image_part(RED_IMAGE.data)),
        build_chunk(build_image_part(BLUE_IMAGE.data)),
    )

    for link, image in zip(_extract_links(turn, 2), (RED_IMAGE, BLUE_IMAGE), strict=True):
        response = await gateway.send_request("GET", link)
        expect_equal("the image", response.body, base64.b64decode(image.data))
        stored_paths = gateway.home.glob(f"**/artifacts/{link.rpartition('/')[2]}")
        expect(any(stored_paths), "a file under artifacts/", "none in the gateway's home")
    expect(not turn.response.contains_text(str(gateway.home)), "no file path", turn.text)


@contract(
    "google.image-privacy",
    level=PROFILE,
    why="A generated image is as confidential as its prompt.",
    requirements=["GOOG-8"],
    catches=SetStatus(200),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=IMAGE_SETUPS[0],
)
async def check_image_privacy(gateway: Gateway) -> None:
    """An artifact link returns 401 or 403 to any caller that `/models` rejects.

    The same applies to a request with a foreign `Origin`.
    """
    (link,) = _extract_links(
        await run_image_turn(gateway, build_chunk(build_image_part(RED_IMAGE.data))), 1
    )
    # A gateway may trust any loopback client, but not a cross-origin browser page.
    untrusted_headers: tuple[dict[str, str], ...] = ({}, {"origin": "https://stranger.example"})

    for headers in untrusted_headers:
        listing = await gateway.send_request("GET", "models", headers=headers)
        if headers or listing.status != 200:
            status = (await gateway.send_request("GET", link, headers=headers)).status
            expect(status in (401, 403), "HTTP 401 or 403 without the key", f"HTTP {status}")


@contract(
    "google.image-base64",
    level=PROFILE,
    why="A lenient decoder would store a corrupt image and report success.",
    requirements=["GOOG-9"],
    catches=drop_steps(Frame),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=IMAGE_SETUPS[0],
)
async def check_image_base64(gateway: Gateway) -> None:
    """An image whose data is not valid base64 fails the turn."""
    expect_failed(
        await run_image_turn(
            gateway,
            build_chunk(build_image_part(f"{RED_IMAGE.data[:40]}!?*#{RED_IMAGE.data[40:]}")),
        )
    )


def build_image_steps(size_bytes: int) -> list[Step]:
    """Build a chunk with an image of `size_bytes`, split into steps to limit the suite's memory."""
    head, tail = sse.encode_event(build_chunk(build_image_part("DATA")).payload).split(b"DATA")
    block_count, remainder_bytes = divmod(size_bytes, 3 << 16)
    block_steps: list[Step] = [b"AAAA" * (1 << 16), Pause(0)]
    image_header = base64.b64decode(RED_IMAGE.data)[:remainder_bytes].ljust(remainder_bytes, b"\0")
    aligned_bytes = remainder_bytes - remainder_bytes % 3
    prefix, suffix = (
        base64.b64encode(image_header[:aligned_bytes]),
        base64.b64encode(image_header[aligned_bytes:]),
    )
    return [head, prefix, *block_steps * block_count, suffix, tail]


@contract(
    "google.image-size",
    level=PROFILE,
    why="One response could exhaust the gateway's memory and disk.",
    requirements=["GOOG-9"],
    catches=drop_steps(bytes),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    is_resource_intensive=True,
)
@each(setup={"one-image": IMAGE_SETUPS[0]})
async def check_image_size(gateway: Gateway, setup: Setup) -> None:
    """An image over 50 MiB fails the turn."""
    turn = await run_image_turn(gateway, *build_image_steps(50 * _MIB + 1))

    expect_failed(turn)
    expect_equal("the number of image links", len(ARTIFACT_LINK_PATTERN.findall(turn.text)), 0)


@contract(
    "google.image-pruning",
    level=PROFILE,
    why="Stored images would eventually fill the disk.",
    requirements=["GOOG-9"],
    catches=SetStatus(200),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=IMAGE_SETUPS[0],
    # This removes the images of every other case.
    after=["google.image-artifact", "google.image-privacy"],
)
async def check_image_pruning(gateway: Gateway) -> None:
    """Above 200 stored images, the oldest are deleted."""
    (oldest_link,) = _extract_links(
        await run_image_turn(gateway, build_chunk(build_image_part(BLUE_IMAGE.data))), 1
    )
    newer_links = _extract_links(
        await run_image_turn(gateway, build_chunk(*[build_image_part(RED_IMAGE.data)] * 200)), 200
    )

    statuses = [
        (await gateway.send_request("GET", link)).status for link in (oldest_link, newer_links[50])
    ]

    expect_equal("the statuses of an old image and a newer one", statuses, [404, 200])
