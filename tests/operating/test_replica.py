"""Two servers, a primary and a streaming replica, all real."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psycopg
import pytest
import requests

from tests.operating.bases import empty_base
from tests.operating.clusters import cluster
from tests.operating.make_release import ERROR

STORED_ERROR = "ERROR failed to compact segment 7: tombstone checksum differs from the manifest"
pytestmark = pytest.mark.postgresql


@pytest.fixture(scope="module")
def site(postgresql_programs):
    with empty_base("postgresql") as base, cluster(replica_of=base.cluster) as replica:
        bug = {
            "id": "1",
            "title": "Compaction stops",
            "body": STORED_ERROR,
            "product": "Widget",
            "affects": ["2.1.1"],
        }
        (file := base.folder / "bug.json").write_text(json.dumps(bug))
        base.run("import_bugs", file)
        base.settings["KB_REPLICA_URL"] = replica.url
        with base.serving() as first, base.serving() as second:
            yield SimpleNamespace(base=base, replica=replica, first=first, second=second)


def match(url, text):
    reply = requests.post(f"{url}/api/v1/match", json={"text": text}, timeout=30)
    assert reply.status_code == 200
    return reply.json()["verdict"], reply.headers.get("Server-Timing", "primary")


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize("path", ["/?q=failed", "/bugs/", "/bugs/1/", "/heat-map/", "/api/v1/bugs/1"])
def test_reads_go_to_the_replica(site, path):
    until(lambda: "Server-Timing" in requests.get(site.first + path).headers)
    assert requests.get(site.first + path).status_code == 200


def test_a_write_is_seen_on_the_other_server_while_the_replica_lags(site):
    with psycopg.connect(site.replica.url, autocommit=True) as replica:
        replica.execute("SELECT pg_wal_replay_pause()")
        bug, headers = {"title": "Stalls", "body": ERROR}, {"Authorization": f"Bearer {site.base.token}"}
        assert requests.post(f"{site.first}/api/v1/bugs", json=bug, headers=headers).status_code == 201
        assert match(site.second, ERROR) == ("known", "primary")
        assert requests.get(f"{site.second}/healthz").json() == {"status": "ok", "replica": "behind"}
        replica.execute("SELECT pg_wal_replay_resume()")
    until(lambda: match(site.second, ERROR) == ("known", "replica"))


def test_a_query_that_fails_on_the_replica_is_answered_by_the_primary(site):
    """A replica cancels the queries that are in the way of its replay. This one cancels every search."""
    with psycopg.connect(site.base.settings["DATABASE_URL"], autocommit=True) as primary:
        primary.execute("ALTER FUNCTION kb_postings RENAME TO real_postings")
        primary.execute("""
            CREATE FUNCTION kb_postings(wanted text) RETURNS TABLE (place bigint, bugs text) AS $$ BEGIN
                IF pg_is_in_recovery() THEN RAISE query_canceled USING MESSAGE = 'canceling'; END IF;
                RETURN QUERY SELECT * FROM real_postings(wanted);
            END $$ LANGUAGE plpgsql""")
        until(
            lambda: match(site.first, STORED_ERROR) == ("known", "primary") and "canceling" in site.base.log()
        )
        primary.execute("DROP FUNCTION kb_postings; ALTER FUNCTION real_postings RENAME TO kb_postings")


def test_a_replica_that_freezes_in_the_middle_of_a_query_holds_no_request(site):
    until(lambda: "Server-Timing" in requests.get(f"{site.first}/bugs/1/").headers)
    with (
        psycopg.connect(site.base.settings["DATABASE_URL"], autocommit=True) as primary,
        psycopg.connect(site.replica.url, autocommit=True) as replica,
        ThreadPoolExecutor(1) as pool,
    ):
        primary.execute("""
            ALTER TABLE kb_comment RENAME TO real_comment;
            CREATE FUNCTION comments() RETURNS SETOF real_comment AS $$ BEGIN
                IF pg_is_in_recovery() THEN PERFORM pg_sleep(20); END IF;
                RETURN QUERY SELECT * FROM real_comment;
            END $$ LANGUAGE plpgsql;
            CREATE VIEW kb_comment AS SELECT * FROM comments()""")
        (position,) = primary.execute("SELECT pg_current_wal_flush_lsn()").fetchone()
        until(lambda: replica.execute("SELECT pg_last_wal_replay_lsn() >= %s", [position]).fetchone()[0])
        page = pool.submit(requests.get, f"{site.first}/bugs/1/", timeout=60)
        until(
            lambda: replica.execute("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'").fetchone()
        )
        site.replica.signal(signal.SIGSTOP)
        try:
            assert (page.result().status_code, "Server-Timing" in page.result().headers) == (200, False)
        finally:
            site.replica.signal(signal.SIGCONT)
            replica.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
            )
            primary.execute("DROP FUNCTION comments CASCADE; ALTER TABLE real_comment RENAME TO kb_comment")


def test_a_frozen_or_dead_replica_costs_no_request(site):
    site.replica.signal(signal.SIGSTOP)
    try:
        assert match(site.second, STORED_ERROR) == ("known", "primary")
    finally:
        site.replica.signal(signal.SIGCONT)
    site.replica.stop()
    assert {match(site.first, STORED_ERROR) for _ in range(8)} == {("known", "primary")}


def test_a_lost_primary_is_noticed_and_so_is_its_return(site):
    site.base.cluster.stop()
    assert requests.get(f"{site.first}/healthz").status_code == 503
    reply = requests.get(f"{site.first}/bugs/")
    assert (reply.status_code, "database is out of reach" in reply.text) == (503, True)
    site.base.cluster.start()
    assert {requests.get(f"{site.first}/bugs/").status_code for _ in range(8)} == {200}
