"""Kiro: CodeWhisperer's GenerateAssistantResponse. Provisional: tested only against a mock."""

import time

from reference.adapters.base import Adapter, Model
from reference.adapters.kiro import models
from reference.adapters.kiro.accounts import DEFAULT_URL, Account, AccountPool
from reference.adapters.kiro.completion import Completion, State
from reference.adapters.kiro.conversation import Conversation
from reference.adapters.kiro.sending import Sender
from reference.adapters.kiro.settings import KiroSettings
from reference.adapters.kiro.stream import KiroParser
from reference.model.capabilities import list_names
from reference.model.commands import Emit, Flow, Spawn
from reference.model.effort import resolve_effort
from reference.model.errors import ProxyError
from reference.model.events import Finish, ItemBoundary
from reference.model.limits import Budget
from reference.model.request import Request
from reference.model.settings import get_for_model


class KiroAdapter(Adapter[KiroSettings]):
    """The adapter for Kiro's eventstream wire."""

    settings_type = KiroSettings
    default_base_url = DEFAULT_URL
    issuer = "kiro"
    unsupported_fields = (
        *("format", "stop", "seed", "presence_penalty", "frequency_penalty", "logit_bias"),
        *("temperature", "top_p", "top_k"),
    )
    lacks_output_limit = True
    model_list_ttl_seconds = 0  # turns refresh the lists, and reading them needs no request

    def __init__(self, name: str, settings: KiroSettings) -> None:
        super().__init__(name, settings)
        self._pool = AccountPool(settings, self.secrets)

    def run_turn(self, request: Request, budget: Budget) -> Flow[Finish]:
        model = models.normalize_model_id(request.model)
        effort = resolve_effort(self.settings, request.model, request.effort, models.EFFORTS)
        fields = models.build_effort_fields(model, effort)
        limit = request.max_output_tokens or self.settings.get_output_limit(request.model)
        instruction = "" if fields else models.build_thinking_instruction(effort, limit)
        conversation = Conversation(request, model, instruction)
        completion = Completion(
            budget,
            offers_answer_tool=conversation.offers_answer_tool,
            has_phases=request.dialect == "responses",
        )
        sender = Sender(self._pool, model, fields, self.build_headers)

        def create_parser() -> KiroParser:
            context_window = self._get_context_window(model, sender.account)
            return KiroParser(
                conversation,
                completion,
                budget,
                context_window=context_window,
                has_inline_thinking=bool(instruction),
            )

        first_finish = yield from sender.send_conversation(
            conversation.encode_state(), create_parser
        )
        yield from self._schedule_model_refresh(sender.account)
        if completion.state is not State.CONTINUING:
            return first_finish
        yield Emit([ItemBoundary()])
        conversation.append_reminder(completion.progress)
        try:
            return (
                yield from sender.send_conversation(conversation.encode_state(), create_parser)
            ).add_previous_usage(first_finish)
        except ProxyError as error:
            error.usage = first_finish.usage
            raise

    def list_models(self) -> Flow[list[Model]]:
        yield from ()
        context_windows = {
            name: models.get_model_info(name).context_window for name in list_names("kiro")
        }
        for account in self._pool.accounts:
            context_windows |= {
                name: limit or context_windows.get(name) for name, limit in account.models.items()
            }
        return [Model(name, context_window) for name, context_window in context_windows.items()]

    def _schedule_model_refresh(self, account: Account) -> Flow[None]:
        if self.settings.live_models and account.models_refresh_at <= time.monotonic():
            flow = models.refresh_models(
                account, self.build_headers, self.settings.model_refresh_sec
            )
            yield Spawn(("models", account.id), flow)

    def _get_context_window(self, model: str, account: Account) -> int | None:
        configured_window = get_for_model(self.settings.model_context_windows, model)
        reported_window = account.models.get(model) or models.get_model_info(model).context_window
        return configured_window or self.settings.context_window or reported_window
