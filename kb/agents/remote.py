"""Passes a tool's call on to a server's /mcp. Logs leave this machine without their secrets."""

import json
from typing import Any

from kb.client.errors import ClientError
from kb.client.server import Server
from kb.logs.escapes import without_colours
from kb.logs.pasted_text import read_paste
from kb.redaction.redact import redact

_FREE_TEXT = ("text", "query")


class RemoteTools:
    def __init__(self, address: str) -> None:
        self._server = Server(address.rstrip("/").removesuffix("/mcp"))

    def ask(self, tool: str, arguments: dict[str, Any]) -> str:
        texts = {name: arguments[name] for name in _FREE_TEXT if name in arguments}
        redacted = {name: redact(without_colours(read_paste(text))) for name, text in texts.items()}
        # The server keeps no session, so one request is a whole exchange.
        call = {"name": tool, "arguments": arguments | redacted}
        reply = self._server.send("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
        try:
            result = json.loads(reply)["result"]
            text = str(result["content"][0]["text"])
        except (ValueError, LookupError, TypeError):
            raise ClientError("The server does not answer as this version of Known Bugs does.") from None
        if result.get("isError"):
            raise ClientError(text.removeprefix(f"Error executing tool {tool}: "))
        return text
