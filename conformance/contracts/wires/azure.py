"""Azure OpenAI, where it differs from the Responses wire."""

from conformance.harness.assertions import expect_equal
from conformance.harness.contract import MUST, SHOULD, contract
from conformance.harness.fault_injection import RewriteUrl, SetHeader
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION
from conformance.model import sources
from conformance.model.legs import Leg

AZURE_WIRES = ["azure-openai"]


@contract(
    "azure.endpoint",
    level=MUST,
    why="Any other path is a 404, and a request without the key a 401.",
    source=(sources.AZURE_CLIENT, sources.RESPONSES_ENDPOINT),
    requirements=["AZURE-1"],
    catches=RewriteUrl("/openai/", "/"),
    wires=AZURE_WIRES,
)
async def check_endpoint(gateway: Gateway) -> None:
    """A request goes to `/openai/v1/responses`, with the key."""
    upstream_request = (await gateway.ask(QUESTION)).upstream_request

    expect_equal("the path", upstream_request.request.path, "/openai/v1/responses")
    expect_equal("the key", upstream_request.key, gateway.route.key)


@contract(
    "azure.key-header",
    level=SHOULD,
    why="Outside the v1 API, and behind API Management, a Bearer token must be an Entra token.",
    requirements=["AZURE-1"],
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", "Bearer {provider_key}"),
    wires=AZURE_WIRES,
)
async def check_key_header(gateway: Gateway) -> None:
    """The key goes in `api-key`, and there is no `Authorization` header."""
    headers = (await gateway.ask(QUESTION)).upstream_request.request.headers

    expect_equal("`api-key`", headers.get("api-key"), gateway.route.key)
    expect_equal("`Authorization`", headers.get("authorization"), None)
