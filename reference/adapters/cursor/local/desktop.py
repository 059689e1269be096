"""The desktop executor: a configured command with JSON on its standard input and output."""

import msgspec
from google.protobuf.json_format import MessageToJson, ParseDict
from google.protobuf.message import Message

from reference.adapters.cursor.local import local_pb2 as pb
from reference.adapters.cursor.local.jobs import Job
from reference.adapters.cursor.local.processes import Processes
from reference.adapters.cursor.settings import DesktopExecutor
from reference.model.limits import MIB
from reference.model.request import Json

_MAX_RESPONSE_BYTES = 16 * MIB  # it may contain a screenshot


class Desktop:
    """The handlers of computer use and screen recording requests."""

    def __init__(self, settings: DesktopExecutor, processes: Processes) -> None:
        self._settings = settings
        self._processes = processes
        self.handlers: dict[str, Job] = {}
        if settings.computer_use_command:
            self.handlers["computer_use"] = self._use_computer
        if settings.record_screen_command:
            self.handlers["record_screen"] = self._record_screen

    async def _use_computer(self, request: pb.ComputerUse) -> list[pb.Result]:
        response = await self._run_executor(self._settings.computer_use_command, request)
        success = pb.ComputerUseResult.Success(action_count=len(request.actions))
        ParseDict(response, success, ignore_unknown_fields=True)
        return [pb.Result(computer_use=pb.ComputerUseResult(success=success))]

    async def _record_screen(self, request: pb.RecordScreen) -> list[pb.Result]:
        response = await self._run_executor(self._settings.record_screen_command, request)
        result = ParseDict(response, pb.RecordScreenResult(), ignore_unknown_fields=True)
        if result.WhichOneof("kind") is None:
            raise ValueError("The desktop executor returned no result.")
        return [pb.Result(record_screen=result)]

    async def _run_executor(self, command: str, request: Message) -> Json:
        settings = self._settings
        process_result = await self._processes.run_command(
            command,
            settings.cwd,
            settings.timeout_ms,
            env=settings.env,
            stdin=MessageToJson(request, indent=None).encode(),
            max_output_bytes=_MAX_RESPONSE_BYTES,
        )
        if process_result.exit_code:
            raise ValueError(f"The desktop executor exited with status {process_result.exit_code}.")
        response = msgspec.json.decode(process_result.stdout, type=Json)
        if response.get("error"):
            raise ValueError(str(response["error"]))
        return response
