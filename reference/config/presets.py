"""Built-in providers, and the provider keys that opencodex defines."""

import os

from reference.model.request import Json

# name: adapter, base URL, the variable that contains the key
BUILT_IN_PROVIDERS = {
    "openai": ("openai-responses", "https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    "google": ("google", "https://generativelanguage.googleapis.com", "GEMINI_API_KEY"),
    "deepseek": ("openai-chat", "https://api.deepseek.com", "DEEPSEEK_API_KEY"),
    "groq": ("openai-chat", "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "mistral": ("openai-chat", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    "moonshot": ("openai-chat", "https://api.moonshot.ai/v1", "MOONSHOT_API_KEY"),
    "openrouter": ("openai-chat", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "xai": ("openai-chat", "https://api.x.ai/v1", "XAI_API_KEY"),
    "ollama-cloud": ("ollama-native", "https://ollama.com", "OLLAMA_API_KEY"),
}
# Providers whose URL depends on the account, so that a key alone does not enable them.
# name: adapter, and the variable that contains each setting
CLOUD_PROVIDERS = {
    "azure-chat": (
        "azure-chat",
        {"baseUrl": "AZURE_OPENAI_ENDPOINT", "apiKey": "AZURE_OPENAI_API_KEY"},
    ),
    "bedrock": ("bedrock-converse", {"apiKey": "AWS_BEARER_TOKEN_BEDROCK"}),
    "bedrock-converse": ("bedrock-converse", {"apiKey": "AWS_BEARER_TOKEN_BEDROCK"}),
    "bedrock-anthropic": ("bedrock-anthropic", {"apiKey": "AWS_BEARER_TOKEN_BEDROCK"}),
    "vertex-anthropic": ("vertex-anthropic", {}),
}
# A table with one of these keys selects its own endpoint or credentials.
_CLOUD_OVERRIDE_KEYS = frozenset({"adapter", "baseUrl", "awsProfile", "awsAccessKeyId"})
OLLAMA_PORT = 11434
# Without `apiKey`, these can still use default credentials, a stored login or local commands.
AMBIENT_CREDENTIAL_ADAPTERS = (
    "google",
    "devin",
    "devin-cli",
    "cursor",
    "vertex-anthropic",
    "bedrock-anthropic",
    "bedrock-converse",
)

# Provider keys of opencodex 2.100. A key that the adapter does not support produces a notice.
OPENCODEX_KEYS = frozenset(
    """
    accountAutoPause accountPoolStrategy adapter alias aliasTemplate allowEncryptedV2AgentTasks
    allowPrivateNetwork annotateEmptyToolOutputs anthropicAccountPool anthropicEofTolerance
    anthropicImageContextRecovery anthropicOAuthInstance anthropicOAuthUserInstructions
    anthropicStableImageHistory apiKey apiKeyPool apiKeyPoolStrategy apiKeySelectionRevision
    apiKeyTransport arkKimiResponsesModels authMode autoReviewModel autoReviewModelOverrides
    autoToolChoiceOnlyModels baseUrl cacheAffinity chatCompletionsPath chatServiceTier
    codexAccountMode codexDaybreakModel codexToolMode commandCodeVersion connectTimeoutMs
    contextWindow creditPriceUsd decodesNativeCompactionBlobs defaultAliases defaultMaxOutputTokens
    defaultModel desktopExecutor directGeminiWireRenames disabled dropResponsesReasoningItems
    embeddingModels escapeBuiltinToolNames estimateMissingUsage fastEnabled fastWire
    foldDeveloperRoleToSystem forwardAdvisorTool forwardClientHeaders freeTier githubCopilotHost
    googleMode googleToolSchemaPolicy headers hideRawReasoning inferContextWindow
    initialModelSelection inlineThinkTagModels inputModalities keyOptional liveModels location
    mcpMaxResultBytes mcpMaxSchemaBytes mcpMaxTools mcpServers messagePhaseInference
    minMaxOutputTokens modelAdapters modelAliases modelAutoCompactTokenLimits modelCapabilities
    modelCapabilityProbes modelContextTiers modelContextWindows modelCosts
    modelDefaultReasoningEfforts modelDiscovery modelDisplayNames modelInputModalities
    modelMaxInputTokens modelMaxOutputTokens modelOpenRouterRouting modelPinnedReasoningEfforts
    modelPreferHostedTools modelPreset modelPriceReferences modelReasoningEffortMap
    modelReasoningEfforts modelReasoningEffortsAuthoritative modelReasoningSummaryDelivery models
    modelSuffixBracketStrip modelSupportsReasoningSummaries modelSupportsServiceTier
    modelSupportsVerbosity modelSuppressSyntheticMax modelThinkingDisplay modelVercelGatewayRouting
    nativeLocalExec newModelPolicy noJsonSchemaModels noPenaltyModels noProxy noReasoningModels
    noStopModels noStructuredOutputModels note noTemperatureModels noTopPModels noVisionModels
    oauthAccountFailover omitImageDetail omitReasoningEffortWithToolsModels openaiChatEofTolerance
    openRouterRouting parallelToolCalls perMessageEffort pinnedReasoningEffort
    pinParallelToolCallsFalse preserveReasoningContentModels preserveResponsesInputItemIds
    preserveResponsesMessageMetadata preserveResponsesReasoningContent priceMultiplier project
    projectContext projectResponsesLiteHostedSearchHistory promoteAdditionalTools promptCacheKey
    proxy quotaPolling rawReasoningAsSummary reasoningDetailsModels reasoningEffortMap
    reasoningEfforts reasoningSplitModels reasoningWireFormat refreshPolicy requestPacing
    requiresAdjacentResponsesToolResults requiresPairedResponsesToolResults
    requiresReasoningPlaceholderModels responsesItemIdRepair responsesPath responsesSnapshotRepair
    responseTierAuthoritative restrictToLocalInteractive retainModels retryOn429 retryOnReset
    selectedModels showThinkingSummary singleLeadingSystemMessage stallTimeoutSec statelessResponses
    supportsNativeCompactEndpoint supportsNativeCompactionTrigger supportsOpenAiWebSearchToolFields
    supportsResponsesCustomTools supportsServiceTier supportsVerbosity terminalContinuationGuard
    thinkingBudgetModels thinkingDisplay thinkingToggleModels tlsProfile transientRetryOn5xx
    turnTimeoutMs unsafeAllowNativeLocalExec unsupportedHostedTools
    unsupportedHostedToolsWithClientTools upstreamHttpVersion upstreamWebsocket
    upstreamWebsocketCooldown userReasoningEffortModels vercelGatewayRouting videoApi
    webSearchBridge xaiResponsesDefaultVersion xaiResponsesXSearch zaiResponsesDefaultVersion
    """.split()  # noqa: SIM905
)


def get_local_ollama_url() -> str:
    """Return the base URL of the local Ollama server, from `OLLAMA_HOST`."""
    address = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/") or "127.0.0.1"
    if "://" not in address:
        has_port = ":" in address.rpartition("]")[2]
        address = f"http://{address}" if has_port else f"http://{address}:{OLLAMA_PORT}"
    return address.replace("//0.0.0.0", "//127.0.0.1").replace("//:", "//127.0.0.1:") + "/v1"


def get_provider_defaults(name: str) -> Json:
    """Return the default settings of the provider called `name`."""
    if name == "ollama":
        return {"adapter": "openai-chat", "baseUrl": get_local_ollama_url()}
    if name in BUILT_IN_PROVIDERS:
        adapter, url, variable = BUILT_IN_PROVIDERS[name]
        return {"adapter": adapter, "baseUrl": url, "apiKey": os.environ.get(variable, "")}
    return {"adapter": name} if name in ("kiro", "cursor", "devin", "devin-cli") else {}


def get_cloud_defaults(name: str, table: Json) -> Json:
    """Return the defaults of the cloud provider `name`, whose settings are `table`."""
    adapter, variables = CLOUD_PROVIDERS[name]
    if _CLOUD_OVERRIDE_KEYS & table.keys():
        return {"adapter": adapter}
    return {"adapter": adapter} | {
        key: os.environ.get(variable, "") for key, variable in variables.items()
    }


def find_environment_providers() -> dict[str, Json]:
    """Return the providers to use without a config file."""
    provider_names = [
        name for name, (_, _, variable) in BUILT_IN_PROVIDERS.items() if os.environ.get(variable)
    ]
    return {name: {} for name in (*provider_names, "ollama")}
