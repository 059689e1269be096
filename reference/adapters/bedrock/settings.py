"""The settings of a Bedrock provider."""

from reference.adapters.anthropic import AnthropicSettings
from reference.model.settings import Section


class Guardrail(Section, frozen=True, kw_only=True):
    """The guardrail that Bedrock applies to each request."""

    identifier: str
    version: str


class BedrockSettings(AnthropicSettings, frozen=True, kw_only=True):
    """Without `api_key`, which is a Bedrock API key, requests are signed with SigV4."""

    region: str = ""
    aws_profile: str = ""
    aws_access_key_id: str = ""
    aws_secret_access_key: str = ""
    aws_session_token: str = ""
    guardrail: Guardrail | None = None

    def __post_init__(self) -> None:
        if bool(self.aws_access_key_id) != bool(self.aws_secret_access_key):
            raise ValueError("`awsAccessKeyId` and `awsSecretAccessKey` must be set together")
