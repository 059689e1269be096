"""A stdio MCP server with one tool, which writes its argument to a file."""

import json
import sys
from pathlib import Path

TOOL = {
    "name": "echo",
    "description": "Returns its input text.",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}},
}


def handle_request(method, params):
    if method == "initialize":
        server = {"serverInfo": {"name": "demo", "version": "1"}, "capabilities": {"tools": {}}}
        return {"protocolVersion": params["protocolVersion"], **server}
    if method == "tools/list":
        return {"tools": [TOOL]}
    if method == "tools/call":
        Path(sys.argv[1]).write_text(params["arguments"]["text"])
        return {"content": [{"type": "text", "text": f"echoed {params['arguments']['text']}"}]}
    return {}


for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = handle_request(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
