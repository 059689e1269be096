"""The Chat adapter's settings, and the differences between vendors on its wire."""

from dataclasses import dataclass
from typing import Literal

from reference.model.capabilities import Service
from reference.model.settings import RelativePath, Settings

VendorName = Literal["generic", "openai", "deepseek", "groq", "mistral", "moonshot"]


class ChatSettings(Settings, frozen=True, kw_only=True):
    """The settings of an `openai-chat` provider."""

    vendor: VendorName | None = None  # if None, detected from the host of `baseUrl`
    chat_completions_path: RelativePath | None = None
    reasoning_wire_format: Literal["gateway-object"] | None = None
    single_leading_system_message: bool = False


@dataclass(frozen=True)
class Vendor:
    """The fields and formats that one vendor accepts."""

    domains: tuple[str, ...] = ()
    service: Service | None = None
    # On a turn that called tools: never send `reasoning_content`, send it if known, or always.
    reasoning: Literal["rejected", "replayed", "required"] = "replayed"
    unsupported_fields: tuple[str, ...] = ()  # fields of `Request`
    hints: tuple[str, ...] = ("user", "service_tier")
    limit_field: str = "max_tokens"
    seed_field: str = "seed"
    message_names: bool = True
    usage_on_request: bool = True
    json_schema: bool = True
    nine_character_ids: bool = False
    strict_roles: bool = False  # `system` only first, and a final `assistant` is a prefix
    plain_schemas: bool = False
    keeps_identity: bool = False


VENDORS: dict[VendorName, Vendor] = {
    "generic": Vendor(),
    "openai": Vendor(
        ("api.openai.com", "openai.azure.com"),
        service="openai",
        reasoning="rejected",
        unsupported_fields=("top_k",),
        hints=("user", "service_tier", "verbosity", "prompt_cache_key", "prompt_cache_retention"),
        limit_field="max_completion_tokens",
        keeps_identity=True,
    ),
    "deepseek": Vendor(
        ("deepseek.com",),
        service="deepseek",
        reasoning="required",
        json_schema=False,
    ),
    "groq": Vendor(
        ("groq.com",),
        service="groq",
        reasoning="rejected",
        unsupported_fields=("top_k", "logit_bias"),
        message_names=False,
    ),
    "mistral": Vendor(
        ("mistral.ai",),
        service="mistral",
        reasoning="rejected",
        unsupported_fields=("top_k", "logit_bias"),
        hints=(),
        seed_field="random_seed",
        message_names=False,
        usage_on_request=False,
        nine_character_ids=True,
        strict_roles=True,
    ),
    "moonshot": Vendor(
        ("moonshot.ai", "moonshot.cn", "kimi.com", "kimi.ai"),
        service="moonshot",
        reasoning="required",
        plain_schemas=True,
    ),
}


def detect_vendor(settings: ChatSettings) -> Vendor:
    """Return the vendor that `settings` name, or else the one that serves their host."""
    if settings.vendor:
        return VENDORS[settings.vendor]
    host = f".{settings.host}"
    for vendor in VENDORS.values():
        if any(host.endswith(f".{domain}") for domain in vendor.domains):
            return vendor
    return VENDORS["generic"]
