"""Read-only tools for AI agents, over the Model Context Protocol. The SDK is the extra `mcp`.

`tools` declares them, and passes each call to `local`, which answers from this base, or to `remote`, which
asks a server. `replies` and `upgrades` word the answers, and `briefs` fits them to a length. They are served
on standard input and output by `command`, and over HTTP by `relay`.
"""

from importlib.util import find_spec

SDK_MISSING = "The MCP server is an extra. Install it with: pip install 'knownbugs[mcp]'"


def has_sdk() -> bool:
    return find_spec("mcp") is not None
