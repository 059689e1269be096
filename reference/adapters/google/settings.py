"""The settings of a Google provider."""

from typing import Literal

from reference.model.settings import Section, Settings


class OAuthClient(Section, frozen=True, kw_only=True):
    """The operator's own OAuth client, and a user's grant to it."""

    client_id: str
    client_secret: str
    refresh_token: str
    token_url: str = "https://oauth2.googleapis.com/token"


class GoogleSettings(Settings, frozen=True, kw_only=True):
    """The settings of a `google` provider."""

    google_mode: Literal["ai-studio", "vertex", "cloud-code-assist"] = "ai-studio"
    project: str = ""
    location: str = ""
    oauth: OAuthClient | None = None
    google_tool_schema_policy: Literal["compatible", "reject-lossy"] = "compatible"
    show_thinking_summary: bool = True
