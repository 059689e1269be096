"""The settings of a Cursor provider."""

from typing import Literal

from msgspec import field

from reference.model.limits import Count
from reference.model.settings import Section, Settings


class McpServer(Section, frozen=True, kw_only=True):
    """One entry of `mcpServers`."""

    command: str = ""
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    cwd: str | None = None
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    enabled: bool = True
    tool_prefix: str = ""

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("An MCP server needs either `command` or `url`")


class DesktopExecutor(Section, frozen=True, kw_only=True):
    """The `desktopExecutor` table."""

    computer_use_command: str = ""
    record_screen_command: str = ""
    cwd: str | None = None
    env: dict[str, str] = field(default_factory=dict)
    timeout_ms: Count = 30_000


class CursorSettings(Settings, frozen=True, kw_only=True):
    """The settings of a `cursor` provider."""

    upstream_http_version: Literal["auto", "http2", "h2", "http1.1", "h1"] = "auto"
    native_local_exec: Literal["off", "codex-sandbox", "on"] | None = None
    unsafe_allow_native_local_exec: bool = False
    mcp_servers: dict[str, McpServer] = field(default_factory=dict)
    desktop_executor: DesktopExecutor | None = None

    @property
    def uses_http1(self) -> bool:
        return self.upstream_http_version in ("http1.1", "h1")

    @property
    def runs_natively(self) -> bool:
        if self.native_local_exec is None:
            return self.unsafe_allow_native_local_exec
        return self.native_local_exec == "on"

    @property
    def enabled_servers(self) -> dict[str, McpServer]:
        return {name: server for name, server in self.mcp_servers.items() if server.enabled}

    @property
    def has_local_features(self) -> bool:
        return bool(self.runs_natively or self.enabled_servers or self.desktop_executor)
