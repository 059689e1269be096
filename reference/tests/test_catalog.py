import asyncio
import json

from reference.pipeline import catalog
from reference.tests.inprocess import Proxy, ScriptedStream

MODEL_LIST_BODY = json.dumps({"data": [{"id": "discovered", "context_length": 4096}]}).encode()


async def list_models(proxy):
    entries = (await proxy.client.get("/v1/models")).json()["data"]
    return {entry["id"]: entry.get("context_window") for entry in entries}


async def test_discovery_extends_configured_models_and_is_cached(tmp_path):
    proxy = Proxy(tmp_path, MODEL_LIST_BODY, provider={"models": ["configured"]})

    model_lists = await asyncio.gather(list_models(proxy), list_models(proxy))

    assert [*model_lists, await list_models(proxy)] == [
        {"p/configured": None, "p/discovered": 4096}
    ] * 3
    assert [request.url for request in proxy.requests] == ["http://127.0.0.1:1/v1/models"]


async def test_discovery_failure_or_timeout_retains_previous_list(tmp_path, monkeypatch):
    proxy = Proxy(tmp_path, MODEL_LIST_BODY, ScriptedStream(status=500), asyncio.Event())
    proxy.config.adapters["p"].model_list_ttl_seconds = 0
    monkeypatch.setattr(catalog, "RETRY_DELAY_SECONDS", 0)
    model_lists = [await list_models(proxy), await list_models(proxy)]
    monkeypatch.setattr(catalog, "TIMEOUT_SECONDS", 0.05)

    assert [*model_lists, await list_models(proxy)] == [{"p/discovered": 4096}] * 3
    await proxy.resources.aclose()


async def test_live_models_false_disables_discovery(tmp_path):
    proxy = Proxy(tmp_path, provider={"models": ["configured"], "liveModels": False})

    assert await list_models(proxy) == {"p/configured": None}
    assert proxy.requests == []
