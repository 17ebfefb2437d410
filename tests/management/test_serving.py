"""`serve` as a real process."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests

from kb.management import start_progress


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def descendants(pid):
    children = [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return {child: list(descendants(child)) for child in children}


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_background_process_is_replaced_if_it_dies_and_ends_with_the_server(tmp_path, ending):
    own = {"KB_DATA_DIR": str(tmp_path), "DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "kb.settings"}
    command = [sys.executable, "manage.py", "serve", "--port=0", "--workers=1"]
    with subprocess.Popen(command, env=os.environ | own, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(line.split()[4] for line in server.stdout if line.startswith("Known Bugs is at"))
            assert requests.get(f"{url}healthz").json() == {"status": "ok"}

            def background_processes():
                return [pid for below in descendants(server.pid).values() for pid in below]

            (first,) = until(background_processes)
            os.kill(first, signal.SIGKILL)
            until(lambda: background_processes() not in ([], [first]))
            started = [*descendants(server.pid), *background_processes()]
        finally:
            server.send_signal(ending)
    until(lambda: all(map(has_ended, started)))


def test_a_long_start_shows_its_progress_and_then_gives_the_port_up(monkeypatch):
    monkeypatch.setattr(start_progress, "_GRACE_SECONDS", 0)
    said = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with start_progress.shown_on(listener, said.append) as progress:
            assert requests.get(f"{url}/healthz").json()["status"] == "starting"
            progress.reindexed(500, 2000)
            health = requests.get(f"{url}/healthz")
            assert (health.status_code, health.json()["status"], health.json()["percent"]) == (
                503,
                "reindexing",
                25,
            )
            assert requests.get(f"{url}/healthz?live").status_code == 200
            assert "25% done" in requests.get(url).text
            refusal = requests.post(f"{url}/api/v1/match", data=b"x" * 5_000_000)
            assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "5")
        with pytest.raises(requests.ReadTimeout):
            requests.get(url, timeout=0.3)
    assert said == ["Rebuilding the search index: 500 of 2,000 bugs."]


def test_a_liveness_probe_needs_no_database(client):
    assert client.get("/healthz?live").json() == {"status": "alive"}
