"""Runs `mcp`: serves the tools on standard input and output."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from kb.agents import SDK_MISSING, has_sdk
from kb.agents.remote import RemoteTools
from kb.client.arguments import add_server_argument
from kb.client.errors import ClientError

if TYPE_CHECKING:
    from kb.agents.tools import Ask

DESCRIPTION = "Serve the base to an AI agent, as MCP on standard input and output."


def main(argv: Sequence[str]) -> int:
    """Runs `mcp --server` without loading Django, and returns the exit status."""
    parser = ArgumentParser(prog="knownbugs mcp", description=DESCRIPTION)
    add_server_argument(parser)
    return run(parser.parse_args(argv))


def run(options: Namespace, open_local: "Callable[[], Ask] | None" = None) -> int:
    """Returns the exit status. The local base is opened only if no server is named."""
    try:
        if not has_sdk():
            raise ClientError(SDK_MISSING)
        ask = open_local() if open_local and not options.server else RemoteTools(options.server).ask
    except ClientError as error:
        print(error, file=sys.stderr)
        return error.status

    from kb.agents.tools import server_for

    with suppress(KeyboardInterrupt):
        server_for(ask).run("stdio")
    return 0
