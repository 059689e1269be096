"""Claude on Vertex AI, where it differs from the Messages wire."""

from conformance.harness.assertions import expect
from conformance.harness.contract import MUST, SHOULD, contract, each
from conformance.harness.fault_injection import DropKey, RewriteUrl, SetKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, STREAM_MODES
from conformance.model import cloud_sources
from conformance.model.json_data import get_path
from conformance.model.legs import Leg
from conformance.model.script import Fault, Refusal

VERTEX_WIRES = ["vertex-anthropic"]


@contract(
    "vertex.endpoint",
    level=MUST,
    why="The path selects the project that is billed, the region and the model.",
    source=cloud_sources.VERTEX_MESSAGES,
    catches=RewriteUrl("/us-east5/", "/global/"),
    wires=VERTEX_WIRES,
)
@each(stream=STREAM_MODES)
async def check_endpoint(gateway: Gateway, stream: bool) -> None:
    """The path has the route's project, location and model."""
    path = (await gateway.ask(QUESTION, stream=stream)).upstream_request.request.path

    resource = "/projects/wireproof/locations/us-east5/publishers/anthropic/models/"
    expect(f"{resource}{gateway.route.model}:" in path, resource + gateway.route.model, path)


@contract(
    "vertex.body-version",
    level=MUST,
    why="Vertex AI reads the version from the body, and rejects a request that has none.",
    source=cloud_sources.VERTEX_MESSAGES,
    catches=DropKey(Leg.TO_PROVIDER, "anthropic_version"),
    wires=VERTEX_WIRES,
    expected_violations=["VA1"],
)
async def check_body_version(gateway: Gateway) -> None:
    """The body has `anthropic_version`."""
    body = (await gateway.ask(QUESTION)).upstream_request.body

    expect(body.get("anthropic_version"), "`anthropic_version`", list(body))


@contract(
    "vertex.google-error",
    level=SHOULD,
    why="A client's SDK finds no message in Google's format, which is a list on a stream.",
    catches=SetKey(Leg.TO_CLIENT, "error", [{"code": 404}]),
    wires=VERTEX_WIRES,
    own_route=True,
)
@each(stream=STREAM_MODES)
async def check_google_error(gateway: Gateway, stream: bool) -> None:
    """An error in Google's format reaches the client as an error object with its message."""
    message = "Publisher Model is not servable in region us-east5."

    turn = await gateway.ask(QUESTION, stream=stream, upstream=Refusal(Fault.NOT_FOUND, message))

    is_object = turn.response.status == 200 or get_path(turn.document, "error", "message")
    expect(is_object, "an object with `error.message`", turn.response.body)
    expect(turn.error and message in turn.error.message, repr(message), turn.outcome)
