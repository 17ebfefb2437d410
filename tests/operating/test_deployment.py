import logging
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from django.db import OperationalError, connection

from kb.models import Bug, Product
from kb.models.locking import one_writer
from kb.operating.log_format import DiscreetFormatter

PRODUCTION = {
    "KB_URL": "https://bugs.example.com",
    "KB_PROXIES": "1",
    "KB_SECRET_KEY": "0123456789" * 6,
    "DATABASE_URL": "postgres://knownbugs@127.0.0.1/knownbugs",
}


def test_the_documented_settings_pass_the_deployment_checks(program):
    assert program("check", "--deploy", "--fail-level=WARNING", **PRODUCTION).returncode == 0
    lacking = program("check", "--deploy", **PRODUCTION | {"KB_PROXIES": "", "KB_SECRET_KEY": ""})
    assert re.findall(r"kb\.W\d+", lacking.stderr) == ["kb.W002", "kb.W003"]


def test_every_variable_in_the_compose_file_is_documented():
    named = set(re.findall(r"\bKB_[A-Z_]+", Path("deploy/compose.yaml").read_text()))
    assert named
    assert named <= set(re.findall(r"\bKB_[A-Z_]+", Path("docs/deployment.md").read_text()))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("KB_REPLICA_URL", "postgres://db/kb"),
        ("DATABASE_URL", "postgres://me:hunter/2@db/kb"),
        ("KB_PROXIES", "one"),
    ],
)
def test_a_bad_setting_is_named_without_its_password(program, name, value):
    said = program("check", **{name: value}).stderr
    assert (said.startswith(f"{name} must"), "hunter" in said) == (True, False)


def test_commands_that_start_together_migrate_once(program):
    with ThreadPoolExecutor(2) as pool:
        assert [each.stderr for each in pool.map(program, ["load_starter"] * 2)] == ["", ""]


@pytest.mark.django_db(transaction=True)
def test_a_writer_that_never_pauses_lets_others_in():
    has_begun, stop, turns = threading.Event(), threading.Event(), []

    def write_without_a_pause():
        with closing(connection):
            while not stop.is_set() and len(turns) < 50:
                with one_writer():
                    has_begun.set()
                    turns.append(stop.wait(0.1))

    (other := threading.Thread(target=write_without_a_pause)).start()
    has_begun.wait(30)
    with one_writer():
        Product.objects.create(name="Widget")
        stop.set()
    other.join()
    assert len(turns) < 15


def test_health_answers_to_a_load_balancer(db, client, settings):
    settings.SECURE_SSL_REDIRECT = settings.EXPOSED = True
    assert client.get("/healthz", headers={"Host": "192.0.2.7:8000"}).json() == {"status": "ok"}


def test_health_notices_a_lost_database(db, client, monkeypatch):
    if connection.vendor == "sqlite":
        monkeypatch.setitem(connection.settings_dict, "NAME", "deleted.sqlite3")
    else:
        connection.cursor().execute(f"ALTER TABLE {Bug._meta.db_table} RENAME TO gone")
    assert client.get("/healthz").status_code == 503


def logged(message, error=None):
    record = logging.makeLogRecord({"msg": message})
    if error:
        try:
            raise error
        except Exception:
            record.exc_info = sys.exc_info()
    return DiscreetFormatter().format(record)


@pytest.mark.parametrize(
    "message",
    [
        "Error handling request GET /?q=hunter22",
        "Internal Server Error: /welcome/hunter22/",
        "Service Unavailable: /shared/hunter22/",
        "Invalid request from ip=127.0.0.1: Invalid HTTP request line: 'my hunter22 log'",
        "Cannot reach postgres://me:hunter22@db/kb",
    ],
)
def test_the_log_holds_no_query_key_or_secret(message):
    assert logged(message).startswith(message[:20])
    assert "hunter22" not in logged(message)


def test_a_traceback_holds_the_place_but_not_the_data():
    error = OperationalError("database or disk is full\nDETAIL: a paste")
    error.__cause__ = ValueError("cannot read a paste")
    text = logged("Failed", error)
    assert all(each in text for each in ("ValueError", "disk is full", "in logged"))
    assert "paste" not in text


@pytest.mark.parametrize(
    ("issuer", "more", "starts"),
    [
        ("https://accounts.google.com", {}, False),
        ("https://login.microsoftonline.com/common/v2.0", {}, False),
        ("https://accounts.google.com", {"KB_OIDC_EMAIL_DOMAIN": "*"}, True),
        ("https://gitlab.company.example", {}, True),
    ],
)
def test_a_provider_that_is_open_to_all_needs_a_domain(issuer, more, starts, program):
    client = {"KB_OIDC_CLIENT_ID": "kb", "KB_OIDC_CLIENT_SECRET": "made-up"}
    done = program("check", KB_OIDC_ISSUER=issuer, **client, **more)
    assert (done.returncode == 0, "KB_OIDC_EMAIL_DOMAIN" in done.stderr) == (starts, not starts)
