import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import httpx2
import pytest
from django.contrib.auth.models import AnonymousUser
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from kb.agents.local import LocalTools


@pytest.fixture
def base(db):
    """The tools as a visitor gets them, without the protocol."""
    return LocalTools(AnonymousUser(), "https://bugs.example.org")


@pytest.fixture
def over_http(live_server):
    """A transport for the SDK's client to the live server."""

    @asynccontextmanager
    async def transport(token=""):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
            streamable_http_client(f"{live_server.url}/mcp", http_client=http) as streams,
        ):
            yield streams

    return transport


@pytest.fixture
def converse():
    """Connects the SDK's client and makes some calls. Returns the tools, and each call's (is_error, text)."""

    async def session(server, calls, mode):
        async with Client(server, mode=mode) as client:
            tools = (await client.list_tools()).tools
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
        return tools, [(each.is_error, each.content[0].text) for each in results]

    def converse_(server, *calls, mode="auto"):
        # A browser test may have left an event loop running in this thread.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, session(server, calls, mode)).result()

    return converse_
