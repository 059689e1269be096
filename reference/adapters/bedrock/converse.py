"""Bedrock's ConverseStream, which serves every model family."""

from functools import partial

from reference.adapters.base import Adapter
from reference.adapters.bedrock.converse_parser import ConverseParser
from reference.adapters.bedrock.converse_request import build_body
from reference.adapters.bedrock.runtime import Runtime
from reference.adapters.bedrock.settings import BedrockSettings
from reference.adapters.retries import retry_on_429
from reference.model.capabilities import UNKNOWN_MODEL, Capabilities
from reference.model.commands import Exchange, Flow
from reference.model.events import Finish, TokenCount
from reference.model.limits import Budget
from reference.model.request import Request

_COUNTED_FIELDS = ("messages", "system", "toolConfig")


class BedrockConverseAdapter(Adapter[BedrockSettings]):
    """The Converse adapter."""

    settings_type = BedrockSettings
    issuer = "bedrock-converse"
    service = "anthropic"
    unsupported_fields = ("seed", "presence_penalty", "frequency_penalty", "logit_bias")

    def __init__(self, name: str, settings: BedrockSettings) -> None:
        super().__init__(name, settings)
        self._runtime = Runtime(self, settings)

    def get_capabilities(self, model: str) -> Capabilities:
        return super().get_capabilities(model) if "claude" in model else UNKNOWN_MODEL

    def run_turn(self, request: Request, budget: Budget) -> Flow[Finish]:
        body = build_body(request, self.settings)
        finish: Finish = yield Exchange(
            self._runtime.build_request(request.model, "converse-stream", body),
            partial(ConverseParser, budget),
            retry_on_429(self.settings),
        )
        return finish

    def count_tokens(self, request: Request) -> Flow[TokenCount | None]:
        body = build_body(request, self.settings)
        fields = {name: body[name] for name in _COUNTED_FIELDS if name in body}
        return self._runtime.fetch_token_count(request.model, {"converse": fields})
