"""Serves one HTTP request with the SDK, which speaks ASGI, from a server that speaks WSGI."""

from collections.abc import Mapping

import httpx2
from asgiref.sync import async_to_sync
from mcp.server.transport_security import TransportSecuritySettings

from kb.agents.tools import Ask, server_for
from kb.limits import REQUEST_LIMIT

# The caller has checked the Host and the Origin.
_UNCHECKED = TransportSecuritySettings(enable_dns_rebinding_protection=False)


@async_to_sync
async def relay(ask: Ask, headers: Mapping[str, str], body: bytes) -> httpx2.Response:
    """Answers one request. No session outlives it, so any process can answer the next."""
    server = server_for(ask)
    app = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=REQUEST_LIMIT,
        transport_security=_UNCHECKED,
    )
    # Django has read the headers as Latin-1, and the SDK expects them as they were sent.
    sent = [(name.encode(), value.encode("latin-1", "replace")) for name, value in headers.items()]
    request = httpx2.Request("POST", "http://localhost/mcp", headers=sent, content=body)
    async with server.session_manager.run():
        response = await httpx2.ASGITransport(app).handle_async_request(request)
        await response.aread()
    return response
