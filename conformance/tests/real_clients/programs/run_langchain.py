"""A streamed tool loop in LangChain. The argument is the question."""

import sys
from pathlib import Path

from gateway_model import model
from langchain.agents import create_agent


def read_file(path: str) -> str:
    """Read a text file."""
    return Path(path).read_text()


agent = create_agent(model, [read_file], system_prompt="Answer briefly.")
for message, _ in agent.stream({"messages": [sys.argv[1]]}, stream_mode="messages"):
    if message.type != "tool":
        print(message.text, end="")
