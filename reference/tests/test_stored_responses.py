"""Stored responses: bounds, persistence and the pass-through pair."""

import asyncio
import json
import time

import pytest

from reference.pipeline.admission import LARGE_REQUEST_BYTES
from reference.storage.responses import DIRECTORY_NAME, TTL_SECONDS
from reference.tests.inprocess import Proxy, ScriptedStream, build_chat_stream

TEXT_STREAM = build_chat_stream("Cold.")
PROVIDER_ID = "resp_" + "a" * 48
RESPONSES_PROVIDER = {"adapter": "openai-responses", "baseUrl": "http://127.0.0.1:1/v1"}


def build_provider_response(**fields):
    content = [{"type": "output_text", "text": "Cold.", "annotations": []}]
    message = {"id": "msg_1", "type": "message", "role": "assistant", "content": content}
    document = {"id": PROVIDER_ID, "status": "completed", "output": [message], **fields}
    return json.dumps(document).encode()


async def create_response(proxy, **fields):
    response = await proxy.post_responses(**fields)
    assert response.status_code == 200, response.text
    return response.json()


async def get_status(proxy, response_id):
    return (await proxy.client.get(f"/v1/responses/{response_id}")).status_code


def get_stored_bytes(directory):
    return (directory / "state" / DIRECTORY_NAME / "state.sqlite3").stat().st_size


async def test_store_false_creates_no_file(tmp_path):
    document = await create_response(Proxy(tmp_path, TEXT_STREAM), store=False)

    assert document["store"] is False
    assert not (tmp_path / "state" / DIRECTORY_NAME).exists()


async def test_chain_survives_restart_and_echoes_previous_id(tmp_path):
    first_proxy, second_proxy = Proxy(tmp_path, TEXT_STREAM), Proxy(tmp_path, TEXT_STREAM)
    response_id = (await create_response(first_proxy))["id"]
    await first_proxy.resources.aclose()

    document = await create_response(second_proxy, previous_response_id=response_id, input="More")

    contents = [message["content"] for message in second_proxy.last_upstream_body["messages"]]
    assert contents == ["Hi", "Cold.", "More"]
    assert (document["previous_response_id"], document["store"]) == (response_id, True)


async def test_chain_storage_is_linear(tmp_path):
    turn_count, response_id = 100, None
    proxy = Proxy(tmp_path, *[TEXT_STREAM] * turn_count)

    for _ in range(turn_count):
        document = await create_response(proxy, previous_response_id=response_id, input="x" * 2000)
        response_id = document["id"]
    await proxy.resources.aclose()

    assert len(proxy.last_upstream_body["messages"]) == 2 * turn_count - 1
    assert get_stored_bytes(tmp_path) < turn_count * 6000


async def test_size_limit_evicts_oldest_response(tmp_path):
    proxy = Proxy(tmp_path, *[TEXT_STREAM] * 40, limits={"storedResponseBytes": 1_000_000})

    response_ids = [(await create_response(proxy, input="x" * 100_000))["id"] for _ in range(40)]

    assert [await get_status(proxy, response_ids[index]) for index in (0, -1)] == [404, 200]


async def test_response_expires(tmp_path, monkeypatch):
    proxy = Proxy(tmp_path, TEXT_STREAM)
    response_id = (await create_response(proxy))["id"]
    expiry_time = time.time() + TTL_SECONDS + 1

    monkeypatch.setattr(time, "time", lambda: expiry_time)

    assert await get_status(proxy, response_id) == 404


async def test_deleted_ancestor_fails_chain_and_item_reference(tmp_path):
    proxy = Proxy(tmp_path, TEXT_STREAM, TEXT_STREAM)
    first_document = await create_response(proxy)
    second_document = await create_response(proxy, previous_response_id=first_document["id"])
    await proxy.client.delete(f"/v1/responses/{first_document['id']}")
    reference = {"type": "item_reference", "id": first_document["output"][0]["id"]}

    chain_response = await proxy.post_responses(previous_response_id=second_document["id"])
    item_response = await proxy.post_responses(input=[reference])

    assert chain_response.json()["error"]["code"] == "previous_response_not_found"
    assert item_response.status_code == 404
    assert reference["id"] in item_response.json()["error"]["message"]


async def test_reference_without_type_is_resolved(tmp_path):
    proxy = Proxy(tmp_path, TEXT_STREAM, TEXT_STREAM)
    item_id = (await create_response(proxy))["output"][0]["id"]

    await create_response(proxy, input=[{"id": item_id}, {"role": "user", "content": "More"}])

    assert proxy.last_upstream_body["messages"][0] == {"role": "assistant", "content": "Cold."}


async def test_repeated_references_are_limited_by_request_bytes(tmp_path):
    proxy = Proxy(tmp_path, build_chat_stream("x" * 5000), limits={"requestBytes": 20_000})
    reference = {"type": "item_reference", "id": (await create_response(proxy))["output"][0]["id"]}

    assert (await proxy.post_responses(input=[reference] * 10)).status_code == 413


async def test_stateful_provider_receives_its_id_and_deletion(tmp_path):
    responses = build_provider_response(), build_provider_response(), ScriptedStream(b"{}")
    proxy = Proxy(tmp_path, *responses, provider=RESPONSES_PROVIDER)
    await create_response(proxy)

    await create_response(proxy, previous_response_id=PROVIDER_ID, input="More", store=False)
    body = proxy.last_upstream_body
    await proxy.client.delete(f"/v1/responses/{PROVIDER_ID}")

    assert (body["previous_response_id"], body["input"]) == (PROVIDER_ID, "More")
    deletion = proxy.requests[-1]
    assert (deletion.method, deletion.url.rpartition("/")[2]) == ("DELETE", PROVIDER_ID)
    assert await get_status(proxy, PROVIDER_ID) == 404


async def test_stateless_provider_receives_expanded_history(tmp_path):
    responses = [build_provider_response(store=False)] * 2
    proxy = Proxy(tmp_path, *responses, provider=RESPONSES_PROVIDER)
    await create_response(proxy)

    await create_response(proxy, previous_response_id=PROVIDER_ID, input="More", store=False)

    body = proxy.last_upstream_body
    assert "previous_response_id" not in body
    assert [item["role"] for item in body["input"]] == ["user", "assistant", "user"]


@pytest.mark.parametrize(("timeout_seconds", "expected_status"), [(0.01, 503), (60, 200)])
async def test_expanded_history_counts_towards_in_flight_limit(
    tmp_path, timeout_seconds, expected_status
):
    response_event = asyncio.Event()
    limits = {"inFlightBytes": LARGE_REQUEST_BYTES, "queueTimeoutSec": timeout_seconds}
    proxy = Proxy(tmp_path, TEXT_STREAM, response_event, TEXT_STREAM, TEXT_STREAM, limits=limits)
    response_id = (await create_response(proxy, input="x" * LARGE_REQUEST_BYTES))["id"]
    tasks = [
        asyncio.create_task(proxy.post_responses(previous_response_id=response_id))
        for _ in range(2)
    ]
    while len(proxy.requests) < 2:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await asyncio.wait(tasks, timeout=1, return_when=asyncio.FIRST_COMPLETED)

    assert len(proxy.requests) == 2
    response_event.set()
    responses = await asyncio.gather(*tasks)

    assert sorted(response.status_code for response in responses) == [200, expected_status]
    assert len(proxy.requests[-1].body) > LARGE_REQUEST_BYTES


async def test_input_items_lists_chain_in_descending_order(tmp_path):
    proxy = Proxy(tmp_path, TEXT_STREAM, TEXT_STREAM)
    first_id = (await create_response(proxy))["id"]
    second_id = (await create_response(proxy, previous_response_id=first_id, input="More"))["id"]

    page = (await proxy.client.get(f"/v1/responses/{second_id}/input_items")).json()

    assert [item["content"][0]["text"] for item in page["data"]] == ["More", "Cold.", "Hi"]


@pytest.mark.parametrize("query", ["limit=0", "limit=x", "order=up", "after=msg_unknown"])
async def test_input_items_invalid_query_returns_400(tmp_path, query):
    proxy = Proxy(tmp_path, TEXT_STREAM)
    response_id = (await create_response(proxy))["id"]

    response = await proxy.client.get(f"/v1/responses/{response_id}/input_items?{query}")

    assert response.status_code == 400
    assert query.partition("=")[0] in response.json()["error"]["message"]


async def test_compaction_expands_history_and_retains_user_messages(tmp_path):
    proxy = Proxy(tmp_path, TEXT_STREAM, build_chat_stream("Summary."))
    body = {"model": "p/m", "previous_response_id": (await create_response(proxy))["id"]}

    document = (await proxy.client.post("/v1/responses/compact", json=body)).json()

    assert [item["type"] for item in document["output"]] == ["message", "compaction"]
    assert document["output"][0]["content"] == [{"type": "input_text", "text": "Hi"}]
    assert proxy.last_upstream_body["messages"][1]["content"] == "Cold."
    assert await get_status(proxy, document["id"]) == 404
