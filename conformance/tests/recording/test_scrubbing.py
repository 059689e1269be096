"""Credentials at every supported location of a capture appear in no output."""

import base64
import gzip
import json
import zlib
from urllib.parse import quote

import pytest

from conformance.codecs import connect, eventstream
from conformance.model.json_data import encode_json
from conformance.recording.cassette import CaptureError, End, Origin, get_chunk_data
from conformance.recording.files import load_cassette
from conformance.recording.recordings import load_labelled_recordings, load_recordings
from conformance.recording.scrubbing import Scrubber
from conformance.tests.recording.samples import (
    CHAT_URL,
    DEVIN_URL,
    PROTOBUF_HEADERS,
    build_chunk,
    build_exchange,
    build_request_body,
    build_stream,
    dump_as_cassette,
    dump_as_har,
    invoke_cli,
    write_file,
)
from conformance.wires import list_wires
from conformance.wires.devin import devin_pb2 as pb

# Matches no vendor's key format, so only its location identifies it.
KEY = "Qm7/hidden+Zx90Lk2v="
VENDOR_FORMAT_KEY = "sk-proj-" + "Ab1" * 12
BEARER_AUTH_HEADERS = {"authorization": f"Bearer {KEY}"}
ECHO_CHUNKS = build_stream(f"Your key is {KEY}.")
ECHO_BODY = b"".join(ECHO_CHUNKS)


def build_devin_exchange(flags=0, *, deltas=(KEY,), max_bytes=None, **metadata):
    request = pb.ChatRequest(metadata=pb.Metadata(**metadata), prompt="Be brief.")
    frames = [connect.encode_frame(pb.ChatResponse(delta_text=delta), flags) for delta in deltas]
    data = (b"".join(frames) + connect.CLEAN_END)[:max_bytes]
    chunks = [data[start : start + 7] for start in range(0, len(data), 7)]
    body = connect.encode_frame(request, flags)
    return build_exchange(
        chunks,
        url=DEVIN_URL,
        body=body,
        request_headers=PROTOBUF_HEADERS,
        response_headers=PROTOBUF_HEADERS,
    )


def build_kiro_exchange(*deltas):
    headers = {":message-type": "event", ":event-type": "assistantResponseEvent"}
    return build_exchange(
        [eventstream.encode_frame(headers, encode_json({"content": delta})) for delta in deltas],
        url="https://kiro.example.com/generateAssistantResponse",
        request_headers=BEARER_AUTH_HEADERS,
        response_headers={"content-type": eventstream.CONTENT_TYPE},
    )


def build_fragmented_call(arguments):
    chunks = [arguments[start : start + 5] for start in range(0, len(arguments), 5)]
    return [
        build_chunk({"tool_calls": [{"index": 0, "function": {"arguments": chunk}}]})
        for chunk in chunks
    ]


BASIC_AUTH_HEADERS = {"authorization": "Basic " + base64.b64encode(f"me:{KEY}".encode()).decode()}
CAPTURES_BY_KEY_LOCATION = {
    "bearer": [build_exchange(ECHO_CHUNKS, request_headers=BEARER_AUTH_HEADERS)],
    "basic": [build_exchange(ECHO_CHUNKS, request_headers=BASIC_AUTH_HEADERS)],
    "custom header": [build_exchange(ECHO_CHUNKS, request_headers={"x-acme-token": KEY})],
    "unnamed header": [
        build_exchange(request_headers={"x-acme": KEY}, response_headers={"x-acme": KEY})
    ],
    "allowed header": [
        build_exchange(request_headers={**BEARER_AUTH_HEADERS, "user-agent": f"me/{KEY}"})
    ],
    "cookie": [build_exchange(ECHO_CHUNKS, response_headers={"set-cookie": f"a={KEY}; Path=/"})],
    "query": [build_exchange(ECHO_CHUNKS, url=f"{CHAT_URL}?key={quote(KEY, safe='')}")],
    "unnamed query": [build_exchange(url=f"{CHAT_URL}?x={quote(KEY, safe='')}#{KEY}")],
    "user info": [
        build_exchange(ECHO_CHUNKS, url=CHAT_URL.replace("//", f"//me:{quote(KEY, safe='')}@"))
    ],
    "path": [
        build_exchange(
            url=CHAT_URL.replace("v1", quote(KEY, safe="")), request_headers=BEARER_AUTH_HEADERS
        )
    ],
    "nested json": [
        build_exchange(ECHO_CHUNKS, body=build_request_body(extra={"a": [{"apiKey": KEY}]}))
    ],
    "generic field name": [
        build_exchange(ECHO_CHUNKS, body=build_request_body(auth={"token": KEY}))
    ],
    "url in text": [build_exchange(body=build_request_body(f"GET /a?b=1&api_key={quote(KEY)}"))],
    "json in json": [
        build_exchange(ECHO_CHUNKS, body=build_request_body(json.dumps({"access_token": KEY})))
    ],
    "escaped": [
        build_exchange([ECHO_BODY.replace(b"/", rb"\/")], request_headers=BEARER_AUTH_HEADERS)
    ],
    "gzip": [
        build_exchange(
            [gzip.compress(ECHO_BODY)], body=gzip.compress(build_request_body(api_key=KEY))
        )
    ],
    "across chunks": [
        build_exchange([bytes([byte]) for byte in ECHO_BODY], request_headers=BEARER_AUTH_HEADERS)
    ],
    "across deltas": [
        build_exchange(
            build_stream("It is ", KEY[:9], KEY[9:15], KEY[15:]),
            request_headers=BEARER_AUTH_HEADERS,
        )
    ],
    "across arguments": [build_exchange(build_fragmented_call(json.dumps({"password": KEY})))],
    "a later exchange": [
        build_exchange(ECHO_CHUNKS),
        build_exchange(request_headers=BEARER_AUTH_HEADERS),
    ],
    "a skipped exchange": [
        build_exchange(
            [encode_json({"access_token": KEY})], url=f"https://example.com/{KEY}/token"
        ),
        build_exchange(ECHO_CHUNKS),
    ],
    "key format": [
        build_exchange(
            build_stream(VENDOR_FORMAT_KEY[:14], VENDOR_FORMAT_KEY[14:]),
            body=build_request_body(f"Use\n{VENDOR_FORMAT_KEY} now"),
        )
    ],
    "protobuf": [build_devin_exchange(api_key=KEY)],
    "protobuf token": [build_devin_exchange(user_jwt=KEY)],
    "protobuf key format": [
        build_devin_exchange(deltas=[VENDOR_FORMAT_KEY, "x"], ide_name=VENDOR_FORMAT_KEY)
    ],
    "gzip protobuf": [build_devin_exchange(connect.COMPRESSED, api_key=KEY)],
    "truncated gzip protobuf": [
        build_devin_exchange(connect.COMPRESSED, max_bytes=-12, api_key=KEY)
    ],
    "across frames": [
        build_devin_exchange(connect.COMPRESSED, deltas=(KEY[:9], KEY[9:]), api_key=KEY)
    ],
    "eventstream": [build_kiro_exchange("It is ", KEY[:9], KEY[9:])],
}
PORTKEY_CONFIG = json.dumps({"provider": "openai", "api_key": KEY})
STRUCTURED_VALUES = {
    "json": PORTKEY_CONFIG,
    "escaped json": PORTKEY_CONFIG.replace("/", r"\/").replace("+", r"\u002b"),
    "repeated json": f"{{}}, {PORTKEY_CONFIG}",
    "nested json": json.dumps({"targets": [{"headers": BEARER_AUTH_HEADERS}]}),
    "json list": json.dumps({"apiKeys": [KEY]}),
    "json pair": json.dumps([{"name": "x-api-key", "value": KEY}]),
    "json in json": json.dumps({"config": PORTKEY_CONFIG}),
    "truncated json": PORTKEY_CONFIG[:-1],
    "base64 json": base64.b64encode(PORTKEY_CONFIG.encode()).decode(),
    "percent-encoded json": quote(PORTKEY_CONFIG),
    "parameters": f"provider=openai; api_key={KEY}; region=eu",
    "quoted parameters": f'Gateway realm="a", token="{KEY}"',
    "percent-encoded parameters": f"a=1,Authorization={quote(f'Bearer {KEY}')}",
    "url query": f"https://example.com/v1?key={quote(KEY, safe='')}",
    "url user info": f"https://me:{quote(KEY, safe='')}@example.com",
}
CAPTURES_BY_KEY_LOCATION |= {
    f"header with {name}": [
        build_exchange(ECHO_CHUNKS, request_headers={"x-portkey-config": value})
    ]
    for name, value in STRUCTURED_VALUES.items()
}


def decode_recording(recording):
    """Return all text that can be decoded from `recording`."""
    interaction, wire = recording.interaction, recording.wire
    decompressed_bodies = (
        zlib.decompressobj(31).decompress(b"\x1f\x8b" + remainder)
        for message in (interaction.request, interaction.response)
        for remainder in message.body.split(b"\x1f\x8b")[1:]
    )
    raw_values = [interaction.url, interaction.request, interaction.response]
    raw_values += [interaction.request.body, interaction.response.body]
    parsed_values = (
        recording.answer.text,
        recording.answer.calls,
        wire.parse_request(interaction.request).key,
    )
    return f"{raw_values} {list(decompressed_bodies)} {parsed_values}"


@pytest.mark.parametrize("serialize", [dump_as_cassette, dump_as_har])
@pytest.mark.parametrize("location", CAPTURES_BY_KEY_LOCATION)
def test_key_appears_in_no_output(tmp_path, location, serialize):
    capture = write_file(tmp_path / "capture", serialize(*CAPTURES_BY_KEY_LOCATION[location]))

    result = invoke_cli("import", capture, "--out", tmp_path / "out")

    assert result.exit_code == 0, result.output
    output = result.output + invoke_cli("check", capture).output
    imported_recordings = load_recordings(tmp_path / "out")
    replayed_recordings = [
        recording
        for wire in list_wires()
        for recording in load_labelled_recordings(wire, (capture,)).values()
        if recording.path == capture
    ]
    assert len(replayed_recordings) == len(imported_recordings)
    output += "".join(map(decode_recording, [*imported_recordings, *replayed_recordings]))
    output += "".join(recording.path.read_text() for recording in imported_recordings)
    for fragment in ("hidden", "Zx90", "Ab1Ab1", BASIC_AUTH_HEADERS["authorization"][6:]):
        assert fragment not in output


@pytest.mark.parametrize("value", STRUCTURED_VALUES.values(), ids=STRUCTURED_VALUES)
def test_check_masks_structured_header_key(tmp_path, value):
    chunks = [build_chunk({"content": "Hi", KEY: 1}), *build_stream("Hi")]
    capture = dump_as_cassette(build_exchange(chunks, request_headers={"x-portkey-config": value}))

    output = invoke_cli("check", write_file(tmp_path / "a.yaml", capture)).output

    assert "*" * len(KEY) in output
    assert "hidden" not in output


def test_structured_header_settings_are_not_masked(tmp_path):
    config = json.dumps({"model": "model-2026-01", "prompt_cache_key": "session-12345"})
    body = build_request_body("model-2026-01 session-12345")
    original_interaction = build_exchange(body=body, request_headers={"x-portkey-config": config})

    assert scrub_and_reload(tmp_path, original_interaction).interaction.request.body == body


def test_check_masks_key_from_skipped_exchange(tmp_path):
    login_exchange = CAPTURES_BY_KEY_LOCATION["a skipped exchange"][0]
    drift_exchange = build_exchange([build_chunk({"content": "Hi", KEY: 1}), *build_stream("Hi")])

    output = invoke_cli(
        "check", write_file(tmp_path / "a.yaml", dump_as_cassette(login_exchange, drift_exchange))
    ).output

    assert "*" * len(KEY) in output
    assert "hidden" not in output


def scrub_and_reload(tmp_path, interaction, secrets=()):
    scrubber = Scrubber(secrets)
    scrubber.collect_secrets(interaction)
    path = write_file(tmp_path / "a.yaml", scrubber.serialize_cassette([interaction], Origin()))
    return load_recordings(path)[0]


@pytest.mark.parametrize("location", ["across deltas", "across frames", "eventstream"])
def test_scrubbed_stream_remains_valid(tmp_path, location):
    (original_interaction,) = CAPTURES_BY_KEY_LOCATION[location]

    recording = scrub_and_reload(tmp_path, original_interaction)

    assert recording.answer.status == "completed"
    assert recording.answer.text.removeprefix("It is ") == "*" * len(KEY)


def test_non_secrets_are_unchanged(tmp_path):
    schema = {"properties": {"api_key": {"type": "string"}}, "required": ["api_key"]}
    body = build_request_body(
        "A risk-free task-force-of-considerable-length",
        schema=schema,
        key="name",
        prompt_cache_key="ab12" * 8,
    )
    chunks = [build_chunk({"content": "ollama"}, logprobs=[{"token": "ollama"}]), *build_stream()]
    request_headers = {"authorization": "Bearer required", "x-ratelimit-limit-tokens": "30000000"}
    original_interaction = build_exchange(
        chunks,
        body=body,
        request_headers=request_headers,
        ending=End.TRUNCATED,
        url=f"{CHAT_URL}?alt=sse",
    )

    scrubbed_interaction = scrub_and_reload(tmp_path, original_interaction).interaction

    assert (
        scrubbed_interaction.url,
        scrubbed_interaction.split_chunks(),
        scrubbed_interaction.ending,
    ) == (original_interaction.url, original_interaction.split_chunks(), End.TRUNCATED)
    assert scrubbed_interaction.request.headers["authorization"] == "Bearer SCRUBBED"


def test_boundaries_inside_key_are_preserved(tmp_path):
    (original_interaction,) = CAPTURES_BY_KEY_LOCATION["across chunks"]

    scrubbed_interaction = scrub_and_reload(tmp_path, original_interaction).interaction

    assert len(get_chunk_data(scrubbed_interaction.split_chunks(), "response")) == len(ECHO_BODY)


def test_secret_env_value_is_masked(tmp_path, monkeypatch):
    monkeypatch.setenv("MINE", KEY)
    capture = write_file(tmp_path / "a.yaml", dump_as_cassette(build_exchange(ECHO_CHUNKS)))

    invoke_cli("import", capture, "--out", tmp_path, "--secret-env", "MINE")

    assert (
        b"hidden"
        not in load_cassette(tmp_path / "openai-chat/a.yaml").interactions[0].response.body
    )


def test_final_scan_rejects_remaining_key(tmp_path, monkeypatch):
    monkeypatch.setattr(Scrubber, "_scrub_interaction", lambda self, interaction: interaction)

    with pytest.raises(CaptureError, match="nothing was written"):
        scrub_and_reload(tmp_path, *CAPTURES_BY_KEY_LOCATION["across frames"])
