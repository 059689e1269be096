"""Azure OpenAI's Chat Completions by deployment, with content filter annotations."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from conformance.model import sources
from conformance.model.http import Request
from conformance.model.script import Canned, Reply
from conformance.wires.azure_chat.reply import AzureChatRenderer
from conformance.wires.openai_chat import OpenAIChat
from conformance.wires.rules import define_rule
from conformance.wires.upstream_request import UpstreamRequest

_DEPLOYMENT_PATH_PATTERN = re.compile(r"/openai/deployments/([^/]+)/chat/completions$")


@define_rule("AZ1", source=sources.AZURE_CLIENT)
def check_api_version(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A request to a deployment has the query parameter `api-version`."""
    request = upstream_request.request
    if _DEPLOYMENT_PATH_PATTERN.search(request.path) and not any(
        request.query.get("api-version", ())
    ):
        yield request.target


class AzureChat(OpenAIChat):
    """The Chat Completions wire on Azure OpenAI."""

    name = "azure-chat"
    wrapped_wire = "openai-chat"
    key_prefix = "az"
    url = "{provider}"
    rules: ClassVar = {
        name: (check_api_version, *rules) for name, rules in OpenAIChat.rules.items()
    }

    def has_vendor_marker(self, request: Request) -> bool:
        return bool(_DEPLOYMENT_PATH_PATTERN.search(request.path))

    def parse_request(self, request: Request) -> UpstreamRequest:
        upstream_request = super().parse_request(request)
        prompt = upstream_request.prompt
        if match := _DEPLOYMENT_PATH_PATTERN.search(
            request.path
        ):  # it overrides the body's `model`
            prompt = replace(prompt, model=match[1])
            upstream_request.body["model"] = match[1]
        key = request.headers.get("api-key") or request.bearer_token
        return replace(upstream_request, prompt=prompt, key=key)

    def render_reply(self, upstream_request: UpstreamRequest, reply: Reply) -> Canned:
        return AzureChatRenderer(upstream_request, reply).render_response(self)


WIRE = AzureChat()
