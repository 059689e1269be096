"""Cursor's agent service. The adapter manages its own retries, so `retryOn429` does not apply."""

from collections.abc import Sequence

from reference.adapters.base import Adapter, Model
from reference.adapters.cursor import agent_pb2 as pb
from reference.adapters.cursor.checkpoints import (
    Checkpoint,
    CheckpointCache,
    compute_history_digest,
    compute_owner_key,
)
from reference.adapters.cursor.models import get_public_names, select_model
from reference.adapters.cursor.parser import RunParser
from reference.adapters.cursor.request import (
    Run,
    build_continuation,
    build_full_replay,
    declare_client_tools,
)
from reference.adapters.cursor.settings import CursorSettings
from reference.adapters.cursor.uplinks import SERVICE_PATH, Http1Uplink, Http2Uplink, Uplink
from reference.adapters.fetching import fetch_body
from reference.framing import connect
from reference.model.commands import Exchange, Failure, Fetch, Flow, HttpRequest, Retry
from reference.model.errors import CONTEXT_OVERFLOW, ProxyError, build_malformed_error
from reference.model.events import Finish
from reference.model.limits import Budget
from reference.model.request import Assistant, Request, Text
lazy from reference.adapters.cursor.local import LocalFeatures, LocalTurn

RETRY_DELAYS_SECONDS = (0.25, 1.0)
# The codes with which the service rejects a checkpoint, where a full replay may succeed.
_STALE_CHECKPOINT_CODES = ("invalid_request_error", CONTEXT_OVERFLOW)


class CursorAdapter(Adapter[CursorSettings]):
    """The adapter for Cursor's agent wire."""

    settings_type = CursorSettings
    default_base_url = "https://api2.cursor.sh"
    issuer = "cursor"
    unsupported_fields = (
        *("format", "stop", "seed", "presence_penalty", "frequency_penalty", "logit_bias"),
        *("temperature", "top_p", "top_k"),
    )
    lacks_output_limit = True

    def __init__(self, name: str, settings: CursorSettings) -> None:
        super().__init__(name, settings)
        self.checkpoints = CheckpointCache()
        self._base_url = settings.base_url.rstrip("/")
        self._local_features: LocalFeatures | None = None
        if settings.has_local_features:
            self._local_features = LocalFeatures(settings)

    def run_turn(self, request: Request, budget: Budget) -> Flow[Finish]:
        tools = declare_client_tools(request)
        if self._local_features is None:
            return (yield from self._run_turn(request, tools, budget, None))
        yield from self._local_features.load_servers()
        with self._local_features.open_turn() as local_turn:
            if request.tool_choice.mode != "none":
                tools += yield from local_turn.list_tools()
            return (yield from self._run_turn(request, tools, budget, local_turn))

    def _run_turn(
        self,
        request: Request,
        tools: Sequence[pb.Tool],
        budget: Budget,
        local_turn: LocalTurn | None,
    ) -> Flow[Finish]:
        token = self._get_token(request)
        model = select_model(self.settings, request.model, request.effort)
        owner_key = compute_owner_key(request, token)
        finish: Finish | None = None
        checkpoint = self.checkpoints.find_checkpoint(owner_key, request) if owner_key else None
        if (
            owner_key
            and checkpoint
            and (run := build_continuation(request, model, tools, checkpoint))
        ):
            parser = RunParser(run, self._create_uplink(run, token), budget, local_turn)
            try:
                finish = yield _build_exchange(parser)
            except ProxyError as error:
                self.checkpoints.delete_checkpoint(owner_key)
                if parser.had_effect or error.code not in _STALE_CHECKPOINT_CODES:
                    raise
        if finish is None:
            run = build_full_replay(request, model, tools)
            parser = RunParser(run, self._create_uplink(run, token), budget, local_turn)
            finish = yield _build_exchange(parser)
        if owner_key and (checkpoint := _build_checkpoint(request, parser)):
            self.checkpoints.store_checkpoint(owner_key, checkpoint)
        return finish

    def _create_uplink(self, run: Run, token: str) -> Uplink:
        uplink_class = Http1Uplink if self.settings.uses_http1 else Http2Uplink
        return uplink_class(
            self._base_url, self._build_headers(token), run.message.SerializeToString()
        )

    def list_models(self) -> Flow[list[Model]]:
        request = HttpRequest(
            f"{self._base_url}{SERVICE_PATH}/GetUsableModels",
            connect.UNARY_HEADERS | self._build_headers(self.settings.api_key),
            use_http2=not self.settings.uses_http1,
        )
        body = yield from fetch_body(Fetch(request, timeout_seconds=8), connect.classify_error)
        discovered_models = connect.read_message(pb.UsableModels, body).models
        names = dict.fromkeys(
            name for model in discovered_models if model.id for name in get_public_names(model.id)
        )
        if not names:
            raise build_malformed_error("the list of models is empty.")
        return [Model(name) for name in names]

    def convert_call_id(self, original_id: str, model: str) -> str:
        return original_id  # the service's ids contain line breaks

    def _get_token(self, request: Request) -> str:
        scheme, _, forwarded_token = request.headers.get("authorization", "").partition(" ")
        token = self.settings.api_key or (forwarded_token if scheme.lower() == "bearer" else "")
        if not token:
            raise ProxyError("Cursor needs a token: set `apiKey`, or send one as Bearer.", 401)
        return token

    def _build_headers(self, token: str) -> dict[str, str]:
        # Ghost mode instructs the service not to store the conversation.
        return self.build_headers({"authorization": f"Bearer {token}", "x-ghost-mode": "true"})


def _build_exchange(parser: RunParser) -> Exchange:
    """Return the exchange for `parser`, which is reused: only unsent attempts are retried."""
    delays_seconds = list(RETRY_DELAYS_SECONDS)

    def retry_unsent_run(failure: Failure) -> Retry | None:
        is_safe = delays_seconds and parser.uplink.is_safe_to_retry(failure)
        return Retry(failure.request, delays_seconds.pop(0)) if is_safe else None

    return Exchange(
        parser.uplink.request, lambda: parser, [retry_unsent_run], connect.classify_error
    )


def _build_checkpoint(request: Request, parser: RunParser) -> Checkpoint | None:
    """Return the checkpoint after `request`, or None. A run that stopped at a call has none."""
    state, run = parser.checkpoint, parser.run
    if parser.calls.finished_ids or state is None or not state.roots:
        return None
    if not all(blob_id in run.blobs for blob_id in (*state.roots, *state.turns)):
        return None
    messages = [*request.messages, Assistant([Text("".join(parser.text))])]
    return Checkpoint(
        conversation_id=run.message.run_request.conversation_id,
        state=state.SerializeToString(),
        blobs=run.blobs,
        message_count=len(messages),
        history_digest=compute_history_digest(request, messages),
    )
