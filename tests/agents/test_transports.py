"""Both transports, driven by the SDK's own client."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import StdioServerParameters

from kb import starter
from kb.accounts.credentials import create_token
from kb.agents.remote import RemoteTools
from kb.client.errors import ClientError
from kb.writing import remove
from tests.loopback import Handler, running

MANAGE = str(Path(__file__).parents[2] / "manage.py")
ROUTE_TABLE = starter.records()[0].symptoms[0].text
HIDDEN_ERROR = "Error: certificate rotation stalled because the signer queue is full"
MATCH = ("match_error", {"text": ROUTE_TABLE, "version": "4.9.17"})
EVERY_TOOL = [
    MATCH,
    ("search_bugs", {"query": "ovirt permission denied"}),
    ("get_bug", {"id": 2033256}),
    ("check_version", {"id": "2033256", "version": "4.11.20"}),
    ("plan_upgrade", {"product": "OCP", "version": "4.9.17"}),
]
EXPECTED = ["Version 4.9.17: affected", "oVirt", "RHSA-2022:6103", "Version 4.11.20: fixed", "4.11.1"]
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def environment(**variables):
    return {"PATH": os.environ["PATH"], **variables}


def command(*arguments, **variables):
    return StdioServerParameters(
        command=sys.executable, args=[MANAGE, "mcp", *arguments], env=environment(**variables)
    )


def assert_every_tool_answered(tools, results):
    assert [tool.name for tool in tools] == [name for name, _ in EVERY_TOOL]
    assert all(tool.annotations.read_only_hint for tool in tools)
    for (is_error, text), expected in zip(results, EXPECTED, strict=True):
        assert not is_error
        assert expected in text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_every_tool_over_http(transactional_db, settings, add_user, over_http, converse, mode):
    starter.load()
    settings.EXPOSED = True
    token = create_token(add_user(), "agent")[1]
    assert_every_tool_answered(*converse(over_http(token), *EVERY_TOOL, mode=mode))


def test_every_tool_on_standard_input_from_the_local_base(tmp_path, converse):
    hidden = tmp_path / "hidden.jsonl"
    hidden.write_text(json.dumps({"id": "H-1", "title": "Embargoed", "restricted": True}))
    for arguments in (["load_starter"], ["import_bugs", hidden]):
        variables = environment(KB_DATA_DIR=str(tmp_path))
        subprocess.run([sys.executable, MANAGE, *arguments], env=variables, check=True, capture_output=True)

    tools, results = converse(command(KB_DATA_DIR=str(tmp_path)), *EVERY_TOOL, ("get_bug", {"id": "H-1"}))
    is_error, text = results.pop()
    assert (is_error, "No bug has this id" in text) == (True, True)
    assert_every_tool_answered(tools, results)


def test_every_tool_on_standard_input_from_a_server(
    transactional_db, settings, add_user, live_server, converse, tmp_path
):
    starter.load()
    settings.EXPOSED = True
    token = create_token(add_user(), "agent")[1]
    server = command("--server", live_server.url, KB_TOKEN=token, KB_DATA_DIR=str(tmp_path / "unused"))
    tools, results = converse(server, *EVERY_TOOL, ("get_bug", {"id": "0"}), mode="legacy")
    assert results.pop() == (
        True,
        "Error executing tool get_bug: No bug has this id or address. Find it with search_bugs.",
    )
    assert_every_tool_answered(tools, results)
    assert not (tmp_path / "unused").exists()


def test_a_token_shows_what_its_owner_may_see(transactional_db, add_bug, add_user, over_http, converse):
    bug = add_bug(
        id="H-1", title="Embargoed", restricted=True, product="Zorblax", affects=["1.0"], fixed_in=["1.1"], body=HIDDEN_ERROR,
        symptoms=[{"text": HIDDEN_ERROR}],
    )  # fmt: skip
    calls = [
        ("match_error", {"text": HIDDEN_ERROR}),
        ("search_bugs", {"query": "certificate rotation"}),
        ("get_bug", {"id": "H-1"}),
        ("get_bug", {"id": bug.get_absolute_url()}),
        ("check_version", {"id": "H-1", "version": "1.0"}),
        ("plan_upgrade", {"product": "zorblax", "version": "1.0"}),
    ]
    reader, insider = (create_token(add_user(reads_restricted=each), "agent")[1] for each in (False, True))
    assert all("Embargoed" in text for _, text in converse(over_http(insider), *calls)[1])
    beside_it = converse(over_http(reader), *calls)[1]
    remove([bug])
    assert beside_it == converse(over_http(reader), *calls)[1]


def test_bad_arguments_come_back_as_errors_that_name_the_cause(transactional_db, over_http, converse):
    causes = {
        "nothing to look up": ("match_error", {"text": " "}),
        "binary": ("match_error", {"text": "\1\2\3" * 99}),
        "limit": ("search_bugs", {"query": "a", "limit": 999}),
        "version": ("check_version", {"id": "1", "version": 4.10}),
        "No bug": ("get_bug", {"id": "a\0b"}),
        "Unknown tool": ("_bug", {"name": "1"}),
    }
    _, results = converse(over_http(), *causes.values())
    assert [(is_error, cause in text) for cause, (is_error, text) in zip(causes, results, strict=True)] == [
        (True, True)
    ] * len(causes)


def test_a_log_of_several_megabytes_is_taken(transactional_db, over_http, converse):
    starter.load()
    log = ("INFO " + "fine " * 200 + "\n") * 5000 + ROUTE_TABLE
    ((is_error, text),) = converse(over_http(), ("match_error", {"text": log}))[1]
    assert (is_error, "2033256" in text) == (False, True)


@pytest.mark.parametrize(
    ("is_exposed", "headers", "status"),
    [
        (False, {}, 200),
        (False, {"Origin": "http://testserver"}, 200),
        (False, {"Origin": "https://elsewhere.example"}, 403),
        (False, {"Origin": "null"}, 403),
        (False, {"Authorization": "Bearer wrong"}, 401),
        (True, {}, 401),
    ],
)
def test_who_is_let_in(db, client, settings, is_exposed, headers, status):
    settings.EXPOSED = is_exposed
    accept = {"Accept": "application/json, text/event-stream"}
    reply = client.post("/mcp", PING, "application/json", headers=accept | headers)
    assert (reply.status_code, reply["Content-Type"]) == (status, "application/json")


def test_visitors_of_a_public_site_are_rationed(db, client, settings):
    settings.EXPOSED, settings.PUBLIC, settings.ANONYMOUS_RATE = True, True, 1
    replies = [client.post("/mcp", PING, "application/json") for _ in range(3)]
    assert replies[-1].status_code == 429
    assert replies[-1].json()["detail"]


def test_there_is_no_stream_to_get(db, client):
    assert client.get("/mcp").status_code == 405


def test_a_server_without_the_extra_says_how_to_get_it(db, client, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    reply = client.post("/mcp", PING, "application/json")
    assert (reply.status_code, "knownbugs[mcp]" in reply.text) == (501, True)


def test_secrets_do_not_leave_for_the_server():
    received = []

    class Recorder(Handler):
        def post(self):
            received.append(self.received().decode())
            self.reply(200, "<html>Not us</html>")

    with running(Recorder) as server, pytest.raises(ClientError, match="does not answer as"):
        RemoteTools(server.url).ask("match_error", {"text": "Error: refused, password=swordfish"})
    assert "refused" in received[0]
    assert "swordfish" not in received[0]


def test_a_server_that_needs_a_token_says_where_it_goes(transactional_db, settings, live_server, monkeypatch):
    settings.EXPOSED = True
    monkeypatch.delenv("KB_TOKEN", raising=False)
    with pytest.raises(ClientError, match="KB_TOKEN"):
        RemoteTools(f"{live_server.url}/mcp").ask(*MATCH)
