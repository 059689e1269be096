"""The run request: a full replay of the history, or a checkpoint and the messages after it."""

from collections.abc import Sequence
from uuid import uuid4

from msgspec import Struct

from reference.adapters.cursor import agent_pb2 as pb
from reference.adapters.cursor.calls import declare_tool, get_wire_name
from reference.adapters.cursor.checkpoints import Checkpoint
from reference.adapters.cursor.history import Blobs, HistoryBuilder
from reference.adapters.cursor.models import ModelSelection
from reference.framing.connect import read_message
from reference.model.content import filter_images, join_text
from reference.model.errors import CONTEXT_OVERFLOW, ProxyError, build_unsupported_error
from reference.model.request import Assistant, Content, Request, Text, ToolResults

# The service's limits on the history of a third-party model.
MAX_ROOT_COUNT = 192
MAX_ROOT_BYTES = 512 * 1024
CONTINUE_PROMPT = "Go on with the task, from where the conversation above stops."
_ENVIRONMENT = pb.Context.Environment(time_zone="UTC")


class Run(Struct):
    """A run request, and the blobs that the service may fetch for it."""

    message: pb.ClientMessage
    blobs: Blobs

    @property
    def context(self) -> pb.Context:
        return pb.Context(environment=_ENVIRONMENT, tools=self.message.run_request.tools.tools)

    @property
    def size_bytes(self) -> int:
        """The approximate size of the text that the model reads. Roots and turns overlap."""
        request, blobs = self.message.run_request, self.blobs
        root_bytes = sum(len(blobs[root]) for root in request.state.roots)
        turns = (read_message(pb.Turn, blobs[turn]).agent for turn in request.state.turns)
        step_bytes = sum(len(blobs.get(step, b"")) for turn in turns for step in turn.steps)
        return (
            max(root_bytes, step_bytes)
            + request.tools.ByteSize()
            + len(request.action.ask.message.text)
        )


def declare_client_tools(request: Request) -> list[pb.Tool]:
    """Return the declarations of the tools in `request`. Raises a 400 for a forced choice."""
    mode = request.tool_choice.mode
    if request.tool_choice.is_forced:
        raise build_unsupported_error("tool_choice", "Cursor cannot force a tool call")
    enabled_tools = request.tools if mode == "auto" else []
    return [
        declare_tool(get_wire_name(tool.name), tool.description, tool.parameters)
        for tool in enabled_tools
    ]


def build_full_replay(request: Request, model: ModelSelection, tools: Sequence[pb.Tool]) -> Run:
    """Return a run with the full history of `request`. Raises a 400 if it exceeds the limits."""
    run = _build_run(request, model, tools, None)
    if not _is_within_limits(run, model):
        message = f"Cursor gives this model at most {MAX_ROOT_BYTES} bytes of history."
        raise ProxyError(message, 400, code=CONTEXT_OVERFLOW)
    return run


def build_continuation(
    request: Request, model: ModelSelection, tools: Sequence[pb.Tool], checkpoint: Checkpoint
) -> Run | None:
    """Return a run that resumes `checkpoint`, or None if it exceeds the limits of `model`."""
    run = _build_run(request, model, tools, checkpoint)
    return run if _is_within_limits(run, model) else None


def _is_within_limits(run: Run, model: ModelSelection) -> bool:
    roots = run.message.run_request.state.roots
    return model.reads_turns or (
        len(roots) <= MAX_ROOT_COUNT
        and sum(len(run.blobs[root]) for root in roots) <= MAX_ROOT_BYTES
    )


def _build_run(
    request: Request, model: ModelSelection, tools: Sequence[pb.Tool], checkpoint: Checkpoint | None
) -> Run:
    run = Run(pb.ClientMessage(), dict(checkpoint.blobs) if checkpoint else {})
    body = run.message.run_request
    model.write_model(body)
    # Both are sent even when empty: without a tool list, the service offers its own tools.
    body.tools.SetInParent()
    body.state.SetInParent()
    body.tools.tools.extend(tools)
    history = HistoryBuilder(model, body.state, run.blobs)
    if checkpoint:
        body.conversation_id = checkpoint.conversation_id
        body.state.MergeFromString(checkpoint.state)
    else:
        body.conversation_id = str(uuid4())
        if request.system:
            history.add_system(join_text(request.system, "\n\n"))
    messages = request.messages[checkpoint.message_count if checkpoint else 0 :]
    last_message = messages[-1]
    prompt_parts: Sequence[Content] = [Text(CONTINUE_PROMPT)]
    if not isinstance(last_message, Assistant | ToolResults):
        prompt_parts, messages = last_message.parts, messages[:-1]
    elif isinstance(last_message, ToolResults) and not model.reads_turns:
        prompt_parts = [
            *prompt_parts,
            *filter_images(part for result in last_message.results for part in result.parts),
        ]
    history.add_messages(messages, None if model.reads_turns else MAX_ROOT_COUNT - 1)
    if isinstance(last_message, ToolResults) and model.resumes_after_tool_result:
        body.action.resume.context.environment.CopyFrom(_ENVIRONMENT)
    else:
        body.action.ask.message.CopyFrom(history.build_user_message(prompt_parts))
        body.action.ask.context.environment.CopyFrom(_ENVIRONMENT)
    return run
