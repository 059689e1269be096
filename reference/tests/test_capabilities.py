"""Lookups in the capability table, and capabilities from each vendor's model list format."""

import pytest

from reference.adapters.azure import AzureAdapter
from reference.adapters.chat import ChatAdapter
from reference.model.capabilities import UNKNOWN_MODEL, get_capabilities
from reference.tests.flows import FlowRunner, build_adapter, build_json_response


@pytest.mark.parametrize(
    ("model", "max_output_tokens"),
    [
        ("claude-opus-4-20250514", 32_000),
        ("claude-opus-4-5-20251101", 64_000),
        ("anthropic/Claude-Opus-4.7", 128_000),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", 64_000),
        ("claude-opus-9", None),
    ],
)
def test_model_name_variant_selects_row(model, max_output_tokens):
    assert get_capabilities("anthropic", model).max_output_tokens == max_output_tokens


def test_row_applies_only_to_its_service():
    assert get_capabilities("groq", "llama-3.3-70b-versatile").efforts == ()
    assert get_capabilities("mistral", "llama-3.3-70b-versatile") is UNKNOWN_MODEL


@pytest.mark.parametrize(
    ("fields", "supports_images"),
    [
        ({}, False),
        ({"architecture": {"input_modalities": ["text", "image"]}}, True),
        ({"capabilities": {"vision": True}}, True),
        ({"capabilities": {"image_input": {"supported": True}}}, True),
        ({"capabilities": ["vision"], "architecture": "moe", "max_tokens": "8k"}, False),
    ],
)
def test_model_list_overrides_table(fields, supports_images):
    adapter = build_adapter(ChatAdapter, baseUrl="https://api.deepseek.com")
    listing = build_json_response({"data": [{"id": "deepseek-v4-pro", **fields}]})

    (model,) = FlowRunner(listing).run_flow(adapter.list_models())
    adapter.listed_models = {model.id: model}

    assert adapter.get_capabilities(model.id).supports_images is supports_images


def test_azure_resource_url_gets_v1_path():
    adapter = build_adapter(AzureAdapter, baseUrl="https://demo.openai.azure.com/", apiKey="key")

    request = FlowRunner().start_exchange(adapter, "deployment").request

    assert request.url == "https://demo.openai.azure.com/openai/v1/responses"
