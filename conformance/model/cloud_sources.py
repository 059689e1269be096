"""The sources that rules and contracts of the Azure, Bedrock and Vertex AI wires cite."""

_BOTOCORE_URL = "https://github.com/boto/botocore/blob/develop/botocore"

AZURE_FILTER_STREAMING = (
    "https://learn.microsoft.com/en-us/azure/ai-foundry/openai/concepts/content-streaming"
)
AZURE_CONTENT_FILTER = (
    "https://learn.microsoft.com/en-us/azure/ai-foundry/openai/concepts/content-filter"
)
BEDROCK_SERVICE_MODEL = f"{_BOTOCORE_URL}/data/bedrock-runtime/2023-09-30/service-2.json"
BEDROCK_MESSAGES = "https://docs.aws.amazon.com/bedrock/latest/userguide/model-parameters-anthropic-claude-messages-request-response.html"
BEDROCK_PROMPT_CACHING = "https://docs.aws.amazon.com/bedrock/latest/userguide/prompt-caching.html"
BEDROCK_STREAM_FIELD = "https://github.com/sigoden/aichat/issues/543"
CONVERSE_ALTERNATION = "https://github.com/Portkey-AI/gateway/issues/748"
CONVERSE_BLANK_TEXT = "https://github.com/agentjido/jido_ai/pull/215"
CONVERSE_RESULT_JSON = "https://github.com/sigoden/aichat/pull/1550"
CONVERSE_TOOL_CONFIG = "https://github.com/vercel/ai/pull/7537"
SIGV4 = f"{_BOTOCORE_URL}/auth.py"
VERTEX_MESSAGES = "https://platform.claude.com/docs/en/build-with-claude/claude-on-vertex-ai"
