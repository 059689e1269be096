"""A streamed tool loop in the OpenAI Agents SDK. The argument is the question."""

import asyncio
import sys
from pathlib import Path

from agents import Agent, Runner, function_tool
from gateway_model import model


@function_tool
def read_file(path: str) -> str:
    """Read a text file."""
    return Path(path).read_text()


async def main():
    agent = Agent("assistant", instructions="Answer briefly.", model=model, tools=[read_file])
    result = Runner.run_streamed(agent, sys.argv[1])
    async for _ in result.stream_events():
        pass
    print(result.final_output)


asyncio.run(main())
