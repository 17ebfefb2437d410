import socket
from contextlib import nullcontext

import pytest
from django.core.management import CommandError, call_command

from kb.management.commands.serve import GunicornServer


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(CommandError, match=f"port {port}: .*in use"):
            call_command("serve", port=port)


@pytest.mark.parametrize(("host", "status"), [("127.0.0.1", 200), ("192.0.2.7", 302)])
def test_any_address_but_loopback_needs_sign_in(db, client, settings, monkeypatch, capsys, host, status):
    settings.EXPOSED, settings.ALLOWED_HOSTS = False, ["testserver"]
    monkeypatch.setattr("kb.management.commands.serve._listen", lambda host, port: socket.socket())
    monkeypatch.setattr(GunicornServer, "run", lambda server: socket.close(int(server.options["bind"][5:])))
    monkeypatch.setattr("kb.management.background_process.running", lambda without: nullcontext())
    call_command("serve", host=host)
    assert "one-time link" in capsys.readouterr().out
    assert client.get("/").status_code == status
