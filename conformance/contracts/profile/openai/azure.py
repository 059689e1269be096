"""Profile contracts for Azure OpenAI."""

from conformance.contracts.wires.azure import AZURE_WIRES
from conformance.harness.assertions import expect_equal, expect_refused
from conformance.harness.contract import PROFILE, RESPONSES, contract
from conformance.harness.fault_injection import RewriteUrl, SetHeader, SetStatus
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION
from conformance.model.legs import Leg
from conformance.wires.base import Setup


@contract(
    "azure.alias",
    level=PROFILE,
    why="Config files use both adapter names.",
    requirements=["AZURE-1"],
    catches=SetHeader(Leg.TO_PROVIDER, "api-key", None),
    wires=AZURE_WIRES,
    dialects=RESPONSES,
    setup=Setup("alias", {"adapter": "azure"}),
)
async def check_alias(gateway: Gateway) -> None:
    """The adapter `azure` is an alias of `azure-openai`: it sends the key in `api-key`."""
    headers = (await gateway.ask(QUESTION)).upstream_request.request.headers

    expect_equal("`api-key`", headers.get("api-key"), gateway.route.key)


@contract(
    "azure.placeholder",
    level=PROFILE,
    why="The key and the prompt would be sent to an unintended host.",
    requirements=["AZURE-2"],
    catches=SetStatus(200),
    wires=AZURE_WIRES,
    dialects=RESPONSES,
    setup=Setup("placeholder", url="https://{resource}.openai.azure.com/openai/v1"),
)
async def check_placeholder(gateway: Gateway) -> None:
    """A base URL with an unresolved placeholder is rejected without an upstream request."""
    expect_refused(await gateway.attempt(QUESTION))


@contract(
    "azure.no-api-version",
    level=PROFILE,
    why="The v1 API needs no `api-version`, and rejects dated ones.",
    requirements=["AZURE-2"],
    catches=RewriteUrl("$", "?api-version=2024-10-21"),
    wires=AZURE_WIRES,
    dialects=RESPONSES,
)
async def check_no_api_version(gateway: Gateway) -> None:
    """No `api-version` is added to the URL."""
    expect_equal("the query", (await gateway.ask(QUESTION)).upstream_request.request.query, {})
