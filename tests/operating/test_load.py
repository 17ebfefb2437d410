"""What keeps reads and short writes moving while something else holds the writer's lock."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from types import SimpleNamespace

import pytest
from django.db import OperationalError, connection

from kb.importing import importer
from kb.importing.importer import Importer
from kb.models import Bug, locking, write_priority
from kb.models.locking import BulkWriter, has_waiting_writer, one_writer
from kb.models.write_priority import with_write_priority, yielding_to_writes
from kb.operating.request_threads import with_thread_pools
from kb.records import Record
from kb.writing import Author
from tests.management.test_serving import until
from tests.runs.ci import change


def call(application, method, path, **more):
    sent = []
    environ = {"REQUEST_METHOD": method, "PATH_INFO": path, "wsgi.input": BytesIO(), **more}
    application(environ, lambda status, headers: sent.append)
    return b"".join(sent)


def in_thread(job):
    def run():
        try:
            job()
        finally:
            connection.close()

    (thread := threading.Thread(target=run)).start()
    return thread


@pytest.mark.parametrize(("method", "path"), [("GET", "/bugs/"), ("POST", "/"), ("POST", "/api/v1/match")])
def test_reads_are_answered_however_many_writes_wait(method, path):
    import_has_ended, waiting = threading.Event(), []

    def site(environ, start_response):
        if environ["PATH_INFO"] == "/api/v1/bugs":
            waiting.append(environ)
            assert import_has_ended.wait(60)
        start_response("200 OK", [])
        return [b"one ", b"two"]

    application = with_thread_pools(site)
    with ThreadPoolExecutor(32) as clients:
        writes = [clients.submit(call, application, "POST", "/api/v1/bugs") for _ in range(32)]
        try:
            until(lambda: len(waiting) == 3)
            assert call(application, method, path) == b"one two"
            assert not any(write.done() for write in writes)
        finally:
            import_has_ended.set()
        assert {write.result() for write in writes} == {b"one two"}


@pytest.fixture
def clock(monkeypatch):
    """Time passes only where a test, or a rest, says so."""
    clock = SimpleNamespace(now=1.0, rests=[], processor_share=1)

    def sleep(seconds):
        clock.rests.append(seconds)
        clock.now += seconds

    clock.monotonic, clock.sleep = lambda: clock.now, sleep
    clock.thread_time = lambda: clock.now * clock.processor_share
    monkeypatch.setattr(locking, "time", clock)
    return clock


def take_turns(writer, clock, seconds_an_item, turns=5):
    for _ in range(turns):
        with writer.turn(writer.slice):
            clock.now += writer.slice * seconds_an_item
    return writer.slice * seconds_an_item


@pytest.mark.parametrize("seconds_an_item", [0.0005, 0.002, 0.05])
def test_turns_fit_their_time_whatever_an_item_costs(db, clock, seconds_an_item):
    assert take_turns(BulkWriter(), clock, seconds_an_item) == pytest.approx(0.5, rel=0.11)
    assert clock.rests == []


def test_a_starved_machine_does_not_shrink_turns_that_nobody_waits_for(db, clock):
    clock.processor_share = 0.05
    take_turns(writer := BulkWriter(), clock, seconds_an_item=0.04)
    assert writer.slice == pytest.approx(62, abs=1)


def test_a_waiting_writer_goes_next_and_the_turns_shorten(transactional_db, add_bug, clock):
    writer = BulkWriter()
    with writer.turn(50):
        person = in_thread(add_bug)
        until(has_waiting_writer)
        clock.now += 0.1
    with writer.turn(0):
        assert Bug.objects.count() == 1
        clock.now += 0.01
    person.join()
    assert clock.rests == [pytest.approx(0.15)]
    assert take_turns(writer, clock, 0.002) == pytest.approx(0.25, rel=0.05)


def test_a_read_gives_way_to_a_write_but_not_for_long(transactional_db):
    is_writing, has_read = threading.Event(), threading.Event()

    def write():
        with with_write_priority():
            is_writing.set()
            assert has_read.wait(60)

    writer = in_thread(write)
    assert is_writing.wait(60)
    with yielding_to_writes():
        assert [Bug.objects.count() for _ in range(1000)] == [0] * 1000
    has_read.set()
    writer.join()


def test_reads_give_no_way_to_a_lone_write_that_waits_for_the_lock(transactional_db, add_bug):
    writes = []

    def write():
        with with_write_priority() as request:
            writes.append(request)
            add_bug()

    with one_writer():
        person = in_thread(write)
        until(has_waiting_writer)
        assert write_priority.may_read()
    person.join()
    assert writes[0].seconds_at_the_lock > 0
    assert Bug.objects.count() == 1


@pytest.mark.parametrize(
    ("writes", "may_read"),
    [
        ([], True),
        ([("runs", 0)], False),
        ([("waits", 0)], True),
        ([("waits", 0), ("waits", 1)], False),
        ([("runs", 30)], True),
        ([("runs", 30), ("runs", 0)], False),
        ([("waits", 30), ("waits", 0), ("waits", 0)], True),
    ],
)
def test_reads_give_way_only_where_that_helps(monkeypatch, writes, may_read):
    monkeypatch.setattr(write_priority, "time", SimpleNamespace(monotonic=lambda: 100))
    pending = {write_priority.WriteRequest(state == "waits", 100 - seconds) for state, seconds in writes}
    monkeypatch.setattr(write_priority, "_writes", pending)
    assert write_priority.may_read() == may_read


def test_a_write_says_how_long_it_waited():
    def site(environ, start_response):
        start_response("201 Created", [])
        return []

    sent = {}
    with_thread_pools(site)(
        {"REQUEST_METHOD": "POST", "PATH_INFO": "/api/v1/bugs"}, lambda status, headers: sent.update(headers)
    )
    assert re.fullmatch(r"thread;dur=\d+, lock;dur=0", sent["Server-Timing"])


def test_a_writer_gives_up_on_a_lock_that_is_never_released(transactional_db, add_bug):
    sqlite = connection.vendor == "sqlite"
    errors = []

    def write():
        connection.cursor().execute("PRAGMA busy_timeout = 50" if sqlite else "SET lock_timeout = 50")
        with pytest.raises(OperationalError, match="lock") as error:
            add_bug()
        errors.append(error)

    with one_writer():
        in_thread(write).join()
    assert (len(errors), Bug.objects.count()) == (1, 0)


def test_an_edit_between_two_turns_of_an_import_stays(add_bug, monkeypatch):
    last = add_bug(id="119")
    real = importer.BulkWriter.turn

    def turn(writer, items):
        if Bug.objects.count() > 1 and not last.workaround:
            change(last, workaround="Restart it.")
        return real(writer, items)

    monkeypatch.setattr(importer.BulkWriter, "turn", turn)
    importing = Importer(Author("import"))
    list(importing.run(Record(id=str(number), title=last.title, status="new") for number in range(120)))
    assert str(importing.totals) == "Bugs: 119 created, 1 updated."
    assert Bug.objects.filter(status="new", workaround="Restart it.").get() == last
