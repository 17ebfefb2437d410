"""Small families of errors that a matcher is apt to confuse or to miss."""

from datetime import UTC, datetime
from unicodedata import normalize

import pytest
from django.contrib.auth.models import AnonymousUser

from kb.search.base import Base
from kb.search.lookup import match_errors
from kb.search.matcher import Matcher

CODES = [
    ("java.sql.SQLException: ORA-00942: table or view does not exist", "ORA-00942", "ORA-04043"),
    ("npm ERR! code ECONNRESET while fetching the package index", "ECONNRESET", "ETIMEDOUT"),
    ("Error: the installer stopped with status 0x80070005 while writing files", "0x80070005", "0x80070070"),
    ("ERROR: the statement was rolled back (SQLSTATE 40001)", "40001", "40P01"),
    (
        "ImportError: libssl.so.3: cannot open shared object file: No such file or directory",
        "libssl",
        "libffi",
    ),
    ("OSError: [Errno 28] could not write the checkpoint", "28", "13"),
    ("error CS0246: the build of the project stopped", "CS0246", "CS1002"),
]
WRAPPER = """  error: subprocess-exited-with-error
  Getting requirements to build wheel did not run successfully.
  exit code: 1
      {}
      [end of output]
  note: This error originates from a subprocess, and is likely not a problem with pip."""
LEASE = "Error: cannot attach volume {}: the storage controller rejected the lease because the epoch is stale"


@pytest.mark.parametrize(("error", "code", "other"), CODES)
def test_another_code_is_another_error(known, add_bug, error, code, other):
    add_bug(id="coded", symptoms=[{"text": error}])
    assert known(f"2026-05-06 10:00:01 {error}") == ["coded"]
    assert known(error.replace(code, other)) == []


@pytest.mark.parametrize("duplicates", [1, 3, 12])
def test_duplicates_make_a_bug_no_harder_to_know(ask, add_bug, duplicates):
    add_bug(id="original", body=LEASE.format("vol-0a1b2c3d"))
    (alone,) = ask(paste := LEASE.format("vol-9f8e7d6c")).matches
    for number in range(duplicates):
        add_bug(body=LEASE.format(f"vol-{number}c0ffee1"), links=[{"kind": "duplicate_of", "id": "original"}])
    (joined,) = ask(paste).matches
    assert (joined.bug, alone.confidence, joined.confidence) == (alone.bug, "known", "known")


def test_a_wrapper_neither_makes_nor_hides_a_match(known, add_bug):
    cause = "AttributeError: 'build_ext' object has no attribute 'cython_sources'"
    add_bug(id="cython", body=WRAPPER.format(cause))
    assert known(WRAPPER.format("Error: pg_config executable not found.")) == []
    assert known(cause) == ["cython"]


def test_a_bug_that_was_filed_later_is_not_there_as_of_an_earlier_day(add_bug):
    add_bug(created="2024-06-01T00:00:00Z", symptoms=[{"text": (error := LEASE.format("a-1"))}])
    found = [
        match_errors(error, AnonymousUser(), as_of=datetime(year, 1, 1, tzinfo=UTC)) for year in (2024, 2025)
    ]
    assert [len(each.matches) for each in found] == [0, 1]


def test_restricted_bugs_move_no_public_score(ask, add_bug):
    add_bug(body=LEASE.format("pantry-data"))
    add_bug(body="Error: the storage controller is offline")

    def scores():
        return [(each.bug.pk, each.score, each.probability) for each in ask(LEASE.format("x-2")).matches]

    before = scores()
    for number in range(8):
        add_bug(body=LEASE.format(f"vault-{number}"), restricted=True)
    assert before
    assert scores() == before


REFUSED = """Error: connect ECONNREFUSED 127.0.0.1:6379
    at TCPConnectWrap.afterConnect [as oncomplete] (node:net:1494:16)"""
NO_YAML = "ModuleNotFoundError: No module named 'yaml'"


@pytest.mark.parametrize("symptom", [REFUSED, NO_YAML], ids=["node", "python"])
@pytest.mark.parametrize(
    "new",
    [
        "Segmentation fault (core dumped)",
        "ValueError: the ledger does not balance",
        "FAILED tests/test_cart.py::test_sum - assert 1 == 2",
        "--- FAIL: TestSum (0.00s)",
        "not ok 3 - sums the cart",
    ],
)
def test_a_known_error_swallows_no_line_above_it(ask, add_bug, symptom, new):
    add_bug(symptoms=[{"text": symptom}])
    answer = ask(f"{new}\n{symptom}")
    assert (answer.verdict, answer.unexplained) == ("known", 1)


@pytest.mark.parametrize(
    ("symptom", "ours", "theirs"),
    [
        (REFUSED, "6379", "5432"),
        ("worker.c:(.text+0x2d): undefined reference to `pthread_create'", "pthread_create", "dlopen"),
    ],
    ids=["port", "function"],
)
def test_another_service_or_function_is_another_error(known, add_bug, symptom, ours, theirs):
    add_bug(id="bug", symptoms=[{"text": symptom}])
    assert (known(symptom), known(symptom.replace(ours, theirs))) == (["bug"], [])


def test_a_known_failure_is_headed_by_its_own_line_and_the_rest_is_told_once(add_bug):
    add_bug(symptoms=[{"text": NO_YAML}])
    matcher = Matcher(Base(AnonymousUser()))
    test = matcher.read_test(f"FAILED test_c\nKeyError: 'tenant'\nE   {NO_YAML}\nE   KeyError: 'tenant'", "")
    told = [(each.is_known, "yaml" in each.headline) for each in matcher.answer([test]).failures]
    assert told == [(True, True), (False, False)]


@pytest.mark.parametrize(
    "joint", ["; ", " | ", " ", "\nCaused by: "], ids=["semicolon", "bar", "space", "cause"]
)
def test_a_known_error_hides_none_that_is_joined_to_it(ask, add_bug, joint):
    add_bug(symptoms=[{"text": (error := LEASE.format("a-1"))}])
    answer = ask(f"{error}{joint}ValueError: checksum mismatch in segment header")
    assert [each.is_known for each in answer.failures] == [True, False]
    assert answer.failures[1].headline.endswith("checksum mismatch in segment header")


def test_a_known_error_hides_no_numbered_test_below_it(ask, add_bug):
    add_bug(symptoms=[{"text": NO_YAML}])
    answer = ask(f"{NO_YAML}\n  1) Cart sums the items:\n     expected 3 to equal 4")
    assert (answer.verdict, answer.unexplained) == ("known", 1)


@pytest.mark.parametrize(
    ("error", "name", "other"),
    [
        (NO_YAML, "yaml", "requests"),
        (NO_YAML, "yaml", "yaml.cyaml"),
        ("a.c:1:10: fatal error: openssl/ssl.h: No such file or directory", "ssl.h", "nothere.h"),
        ("Error: Cannot find module 'left-pad'", "left-pad", "left-trim"),
        ("./ship.sh: line 14: jq: command not found", "jq", "yq"),
        ("E: Unable to locate package libvalve-dev", "libvalve", "libpump"),
        ("KeyError: 'CHF'", "'CHF'", "None"),
        ("Error: connect ECONNREFUSED 127.0.0.1:6379", "6379", "8080"),
    ],
)
def test_what_is_missing_tells_the_error(known, add_bug, error, name, other):
    add_bug(id="bug", title="The build breaks", body=f"```\n{error}\n```")
    assert (known(error), known(error.replace(name, other))) == (["bug"], [])


@pytest.mark.parametrize(
    ("error", "name", "other"),
    [
        (LEASE.format("pantry-data"), "pantry-data", "ledger-db"),
        ("cp: error writing 'dist/app.img': No space left on device", "dist/app.img", "out/site.tar"),
        ("./ship.sh: line 14: jq: command not found", "ship.sh", "build.sh"),
        ("a.c:1:10: fatal error: openssl/ssl.h: No such file or directory", "a.c", "src/pump.c"),
    ],
)
def test_the_users_own_names_are_incidental(known, add_bug, error, name, other):
    add_bug(id="bug", title="The build breaks", body=f"```\n{error}\n```")
    assert known(error.replace(name, other)) == ["bug"]


GO_CRASH = """fatal error: concurrent map writes

goroutine 81 [running]:
example.org/gw/metrics.(*Registry).Add(0xc0001, 0x2)
\t/src/metrics/registry.go:54 +0x8c"""


@pytest.mark.parametrize(
    ("error", "ours", "theirs"),
    [
        ("/usr/bin/ld: cannot find -lssl: No such file or directory", "-lssl", "-lzstd"),
        ("SQLSTATE[42000]: Syntax error or access violation: 1071 The key was refused", "1071", "1061"),
        ("error[E0282]: type annotations needed for `Box<_>`", "Box", "Vec"),
        ("src/pump.c:14:9: error: use of undeclared identifier 'valve'", "valve", "drain"),
        (
            "cart.rb:17:in `total': undefined method `currency' for nil (NoMethodError)",
            "currency",
            "discount",
        ),
        (
            'Error: Deployment "api" is invalid: spec.selector: field is immutable',
            "spec.selector",
            "metadata.uid",
        ),
        (
            "npm error code ENOTEMPTY\nnpm error syscall rename\nnpm error A complete log of this run",
            "ENOTEMPTY",
            "EACCES",
        ),
        ("Main.java:9: error: package org.slf4j does not exist", "org.slf4j", "com.google.gson"),
        (GO_CRASH, "metrics.(*Registry).Add", "session.(*Store).Put"),
        (
            LEASE.format("a-1"),
            "rejected the lease because the epoch is stale",
            "has too few free slots for it",
        ),
    ],
)
def test_a_look_alike_is_not_known_beside_the_real_error(ask, add_bug, error, ours, theirs):
    add_bug(title="The build breaks", body=f"```\n{error}\n```")
    answer = ask(f"{error}\n{error.replace(ours, theirs)}")
    assert [each.is_known for each in answer.failures] == [True, False]


@pytest.mark.parametrize(
    "paste",
    [
        "{}\n\tat a.B.c(B.java:1)\n\tSuppressed: java.io.IOException: No space left on device",
        "npm error {}\nnpm error     at open (src/a.js:4:9)\nnpm error sh: 1: vite: not found",
        'Traceback (most recent call last):\n  File "a.py", line 1, in f\n{}\n\n'
        "During handling of the above exception, another exception occurred:\n\n"
        "Traceback (most recent call last):\n  File \"b.py\", line 9, in g\nNameError: name 'log' was never bound",
    ],
    ids=["suppressed", "in a box", "in a handler"],
)
def test_a_known_trace_hides_no_later_error(ask, add_bug, paste):
    add_bug(symptoms=[{"text": (error := f"Lease{LEASE.format('a-1')}")}])
    answer = ask(paste.format(error))
    assert (answer.verdict, answer.unexplained) == ("known", 1)


def test_accents_match_however_they_are_composed(known, add_bug):
    add_bug(id="bug", symptoms=[{"text": (error := "Error: échec de la création du répertoire de données")}])
    assert known(normalize("NFD", error)) == ["bug"]


def test_an_error_that_a_program_repeats_in_its_own_words_stays_known(ask, add_bug):
    error = "module 'pkgutil' has no attribute 'ImpImporter'"
    add_bug(body=f"```\nAttributeError: {error}\n```")
    answer = ask(f"AttributeError: {error}\n\nCannot import the plugin: {error}")
    assert (answer.verdict, answer.unexplained) == ("known", 0)
