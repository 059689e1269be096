"""The client side: each dialect builds requests, parses responses and validates streams."""

from conformance.clients.base import Dialect
from conformance.clients.chat import Chat
from conformance.clients.gemini import Gemini
from conformance.clients.messages import Messages
from conformance.clients.responses import Responses

DIALECTS: dict[str, Dialect] = {
    dialect.name: dialect for dialect in (Responses(), Chat(), Messages(), Gemini())
}
