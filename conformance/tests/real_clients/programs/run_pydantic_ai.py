"""A streamed tool loop in Pydantic AI. The argument is the question."""

import asyncio
import sys
from pathlib import Path

from gateway_model import model
from pydantic_ai import Agent


def read_file(path: str) -> str:
    """Read a text file."""
    return Path(path).read_text()


async def main():
    agent = Agent(model, instructions="Answer briefly.", tools=[read_file])
    async with agent.run_stream(sys.argv[1]) as result:
        print(await result.get_output())


asyncio.run(main())
