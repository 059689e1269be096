"""The output of provider-executed tools, in a response and in the next request's history."""

import msgspec

from reference.dialects.gemini.contents import ContentsReader, Turn
from reference.dialects.gemini.writer import GeminiWriter
from reference.dialects.responses import schema
from reference.dialects.responses.items import read_item
from reference.dialects.responses.writer import ResponsesWriter
from reference.model.answer import Item, ItemType
from reference.model.events import Finish, Stop
from reference.model.request import Assistant, Text


def render_document(writer):
    items = [
        Item(ItemType.REASONING, pending_deltas=["1729"], is_hosted_output=True),
        Item(ItemType.TEXT, pending_deltas=["{}"], is_complete=True),
    ]
    return msgspec.json.decode(writer.render_document(items, Finish(Stop.END)))


def test_responses_output_is_separate_item_and_replays_as_text():
    call, message = render_document(ResponsesWriter({}, hide_reasoning=True))["output"]

    replayed_message = read_item(msgspec.convert(call, schema.Item), "input[0]", None)

    assert message["content"][0]["text"] == "{}"
    assert replayed_message == Assistant([Text("1729")])


def test_gemini_output_is_separate_part_and_replays_as_text():
    content = render_document(GeminiWriter("m", hide_reasoning=True))["candidates"][0]["content"]

    messages = ContentsReader(None, "").read_messages([msgspec.convert(content, Turn)])

    assert [part.get("text") for part in content["parts"]] == [None, "{}"]
    assert messages == [Assistant([Text("1729{}")])]
