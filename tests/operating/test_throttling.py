import gzip
import os
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from kb.client.command import main
from kb.limits import MEGABYTE
from kb.operating import throttling
from kb.operating.throttling import LARGE_AT_ONCE, LargeLogQueue, LookUpAllowances, TryLaterError
from tests.loopback import Handler, running

QUESTION = {"data": {"text": "Error: no disk"}, "content_type": "application/json"}


@pytest.fixture
def public(db, settings, monkeypatch):
    monkeypatch.setattr(throttling, "_SECONDS_A_LOOK_UP", 1000)
    settings.EXPOSED = settings.PUBLIC = True
    settings.ANONYMOUS_RATE = 3


def statuses(client, times, **extra):
    return [client.post("/api/v1/match", **QUESTION, **extra).status_code for _ in range(times)]


def test_anonymous_matching_is_limited_on_every_route(public, client):
    assert statuses(client, 4) == [200, 200, 200, 429]
    for refusal in (
        client.post("/", {"text": "no disk"}),
        client.get("/?q=disk"),
        client.post("/api/v1/match/logs", {"log": "no disk"}, "application/json"),
    ):
        assert (refusal.status_code, 1 <= int(refusal["Retry-After"]) <= 20) == (429, True)
        assert "3 look-ups a minute" in refusal.text
    assert "<html" not in client.post("/", {"text": "no disk"}, headers={"HX-Target": "answer"}).text
    assert [client.get(path).status_code for path in ("/", "/bugs/")] == [200, 200]
    assert statuses(client, 1, REMOTE_ADDR="192.0.2.8") == [200]


def test_accounts_and_an_unconfigured_server_have_no_limit(public, client, client_of, settings):
    assert statuses(client_of(token=True), 4) == [200] * 4
    settings.EXPOSED = False
    assert statuses(client, 4) == [200] * 4


@pytest.mark.parametrize(
    ("proxies", "forwarded", "last"),
    [
        (0, "192.0.2.{}", 429),
        (1, "192.0.2.{}", 200),
        (1, "192.0.2.{}, 192.0.2.9", 429),
        (1, "2001:db8::{}", 429),
    ],
)
def test_only_our_proxies_say_who_is_calling(public, client, settings, proxies, forwarded, last):
    settings.PROXIES = proxies
    assert [statuses(client, 1, HTTP_X_FORWARDED_FOR=forwarded.format(n)) for n in range(4)][-1] == [last]


def look_up(allowances, work=lambda: None):
    with allowances.spend("192.0.2.7", per_minute=1):
        work()


def test_long_work_costs_more_and_the_allowance_comes_back(monkeypatch):
    allowances, clock = LookUpAllowances(), {"now": 1000.0, "worked": 0.0}
    monkeypatch.setattr(throttling.time, "monotonic", lambda: clock["now"])
    monkeypatch.setattr(throttling.time, "thread_time", lambda: clock["worked"])
    look_up(allowances, lambda: clock.update(worked=0.6))
    with pytest.raises(TryLaterError, match="in 180 s"):
        look_up(allowances)
    clock["now"] += 180
    look_up(allowances)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_workers_share_the_allowances():
    allowances = LookUpAllowances()
    if not (worker := os.fork()):
        try:
            look_up(allowances)
        finally:
            os._exit(0)
    os.waitpid(worker, 0)
    with pytest.raises(TryLaterError):
        look_up(allowances)


def test_large_logs_wait_in_a_short_queue():
    turns, finish, inside = LargeLogQueue(), threading.Event(), []

    def read():
        with turns.take():
            inside.append(finish.is_set())
            finish.wait(30)

    with ThreadPoolExecutor(LARGE_AT_ONCE + 1) as pool:
        sent = [pool.submit(read) for _ in range(LARGE_AT_ONCE + 1)]
        assert isinstance(next(as_completed(sent)).exception(), TryLaterError)
        finish.set()
    assert (len(inside), inside.count(False) <= 1) == (LARGE_AT_ONCE, True)


def test_only_large_and_packed_logs_need_a_turn(db, client, monkeypatch):
    def send(content):
        return client.post("/", {"file": SimpleUploadedFile("log", content)}).status_code

    packed = gzip.compress(b"Error: no disk")
    assert [send(packed) for _ in range(LARGE_AT_ONCE + 1)] == [200] * (LARGE_AT_ONCE + 1)
    monkeypatch.setattr(throttling, "LARGE_AT_ONCE", 0)
    client.handler.load_middleware()
    assert [send(each) for each in (b"Error: no disk", packed, b"a\n" * MEGABYTE)] == [200, 429, 429]


def test_the_client_comes_back_unless_the_wait_is_long(tmp_path, capsys):
    replies = [(429, "0"), (503, "0"), (429, "3600"), (200, "")]

    class Busy(Handler):
        def post(self):
            self.received()
            status, pause = replies.pop(0)
            self.reply(status, {"detail": f"Try again in {pause} s."}, {"Retry-After": pause})

    (log := tmp_path / "build.log").write_text("Error: no disk")
    with running(Busy) as server:
        assert main(["--server", server.url, str(log)]) == 1
    assert (len(replies), "in 3600 s" in capsys.readouterr().err) == (1, True)
