"""URLs, credentials and presets of the Azure Chat, Vertex AI and Bedrock adapters."""

import json
import subprocess
import sys

import pytest

from reference.adapters import load_adapter_class, vertex_anthropic
from reference.adapters.google.tokens import Grant
from reference.config.loader import load_config
from reference.model.commands import Failure
from reference.model.errors import ProxyError
from reference.tests.flows import FlowRunner, build_adapter

AZURE_ORIGIN = "https://r.openai.azure.com"
AZURE_PATH = f"{AZURE_ORIGIN}/openai/deployments/m/chat/completions?api-version="
VERTEX_PATH = "/v1/projects/p/locations/{}/publishers/anthropic/models/m:streamRawPredict"
ENVIRONMENT_VARIABLES = (
    "AWS_REGION AWS_DEFAULT_REGION AWS_PROFILE CLOUD_ML_REGION GOOGLE_CLOUD_PROJECT "
    "ANTHROPIC_VERTEX_PROJECT_ID"
)


@pytest.fixture(autouse=True)
def _isolated_environment(monkeypatch, tmp_path):
    for name in ENVIRONMENT_VARIABLES.split():
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))


def start_exchange(adapter_name, model="m", **settings):
    adapter = build_adapter(load_adapter_class(adapter_name), **{"apiKey": "key"} | settings)
    return FlowRunner().start_exchange(adapter, model)


def sign_request(request):
    return FlowRunner().run_flow(request.signer(request))


@pytest.mark.parametrize(
    ("settings", "version"),
    [
        ({"baseUrl": f"{AZURE_ORIGIN}/"}, "2025-04-01-preview"),
        ({"baseUrl": f"{AZURE_ORIGIN}/openai/v1", "apiVersion": "2024-10-21"}, "2024-10-21"),
        ({"baseUrl": AZURE_PATH.replace("/m/", "/other/") + "2024-06-01"}, "2024-06-01"),
    ],
)
def test_azure_url_has_deployment_and_version(settings, version):
    assert start_exchange("azure-chat", **settings).request.url == AZURE_PATH + version


def test_azure_bearer_transport_omits_key_header():
    headers = start_exchange(
        "azure-chat", baseUrl=AZURE_ORIGIN, apiKeyTransport="bearer"
    ).request.headers

    assert (headers["authorization"], headers.get("api-key")) == ("Bearer key", None)


@pytest.mark.parametrize(
    ("location", "host"),
    [
        ("", "aiplatform.googleapis.com"),
        ("us-east5", "us-east5-aiplatform.googleapis.com"),
        ("eu", "aiplatform.eu.rep.googleapis.com"),
    ],
)
def test_vertex_host_matches_location(location, host):
    request = start_exchange("vertex-anthropic", project="p", location=location).request

    assert request.url == f"https://{host}{VERTEX_PATH.format(location or 'global')}"


def test_vertex_token_is_refreshed_after_401(monkeypatch):
    tokens = iter(["first", "second"])

    def fetch_grant(proxy):
        yield from ()
        return Grant(next(tokens))

    monkeypatch.setattr(vertex_anthropic, "fetch_default_grant", fetch_grant)
    exchange = start_exchange("vertex-anthropic", project="p", apiKey="")
    first_request = sign_request(exchange.request)

    retry = exchange.rules[0](Failure(ProxyError("Expired.", 401), first_request, None, False))

    second_request = sign_request(FlowRunner().run_flow(retry.request))
    assert first_request.headers["authorization"] == "Bearer first"
    assert second_request.headers["authorization"] == "Bearer second"


def test_bedrock_url_has_region_and_escaped_arn():
    request = start_exchange("bedrock-converse", "arn:aws:x/y", region="eu-west-3").request

    host = "bedrock-runtime.eu-west-3.amazonaws.com"
    assert request.url == f"https://{host}/model/arn:aws:x%2Fy/converse-stream"


def test_bedrock_profile_supplies_credentials(tmp_path):
    profile = "[team]\naws_access_key_id = DUMMYID\naws_secret_access_key = dummy\n"
    (tmp_path / "credentials").write_text(profile)
    settings = {"apiKey": "", "region": "eu-west-3", "awsProfile": "team"}

    request = sign_request(start_exchange("bedrock-converse", **settings).request)

    assert request.headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=DUMMYID/")


def test_unknown_bedrock_profile_returns_401():
    settings = {"apiKey": "", "region": "eu-west-3", "awsProfile": "absent"}

    with pytest.raises(ProxyError, match="absent") as error_info:
        sign_request(start_exchange("bedrock-converse", **settings).request)

    assert error_info.value.status == 401


def test_bedrock_api_key_works_without_botocore():
    script = (
        "import sys; sys.modules['botocore'] = None\n"
        "from reference.adapters.bedrock.converse import BedrockConverseAdapter as Adapter\n"
        "from reference.tests.flows import FlowRunner, build_adapter\n"
        "adapter = build_adapter(Adapter, apiKey='key', region='us-east-1')\n"
        "print(FlowRunner().start_exchange(adapter, 'm').request.headers['authorization'])\n"
        "build_adapter(Adapter, region='us-east-1')\n"
    )

    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert process.stdout == "Bearer key\n"
    assert "wireproof[bedrock]" in process.stderr


@pytest.mark.parametrize(
    ("adapter_name", "settings", "message"),
    [
        ("bedrock-converse", {}, "`region`"),
        ("bedrock-anthropic", {"region": "us-east-1.example/"}, "`region`"),
        ("bedrock-converse", {"awsAccessKeyId": "id"}, "`awsSecretAccessKey`"),
        ("vertex-anthropic", {}, "`project`"),
        ("vertex-anthropic", {"project": "p", "location": "a/b"}, "`location`"),
        ("azure-chat", {}, "`baseUrl`"),
    ],
)
def test_invalid_settings_name_key(adapter_name, settings, message):
    with pytest.raises(ValueError, match=message):
        start_exchange(adapter_name, **settings)


@pytest.mark.parametrize("model", ["..", "a/../b", "a\nb"])
def test_model_with_dot_segment_returns_400(model):
    with pytest.raises(ProxyError, match="`model`"):
        start_exchange("azure-chat", model, baseUrl=AZURE_ORIGIN)


@pytest.mark.parametrize(
    ("settings", "expected_key"), [({}, "dummy-key"), ({"baseUrl": "http://127.0.0.1:1"}, "")]
)
def test_preset_key_is_used_only_on_default_host(tmp_path, monkeypatch, settings, expected_key):
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "dummy-key")
    path = tmp_path / "config.json"
    path.write_text(json.dumps({"providers": {"bedrock": {"region": "us-east-1", **settings}}}))

    assert load_config(path).adapters["bedrock"].settings.api_key == expected_key
