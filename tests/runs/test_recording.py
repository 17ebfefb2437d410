from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core import serializers
from django.db import connection

from kb.models.runs import Excerpt, Occurrence, Run, RunCount, Sighting
from kb.runs import background, sharing
from kb.runs.sightings import statistics_of
from kb.writing import Author, merge
from kb.writing.purging import purge
from tests.runs.ci import ANYONE, BUSY, DEADLOCK, STALLED, log_with, report, waiting

RUN = {"name": "e2e", "url": "https://ci.example.org/7", "build": "1.2.1", "platform": "aws"}


@pytest.fixture
def post(client_of):
    client = client_of("editor", token=True)
    return lambda **fields: client.post("/api/v1/runs", RUN | fields, "application/json")


def stored():
    return "".join(serializers.serialize("json", each.objects.all()) for each in (Run, Excerpt, Occurrence))


def counted():
    return [sum(RunCount.objects.values_list(column, flat=True)) for column in ("runs", "failed")]


def test_a_run_gets_its_answer_and_its_sighting(post, bug):
    response = post(log=log_with(BUSY, STALLED), outcome="FAILURE")
    reply = response.json()
    assert (response.status_code, reply["run"]["outcome"]) == (201, "failed")
    assert reply["reports"][0]["summary"] == "1 of 2 failures known"
    assert [str(each.target) for each in bug.sightings.all()] == ["1.2.1 on AWS"]
    assert waiting() == [(STALLED, 1)]


def test_only_redacted_excerpts_are_kept(post):
    secret = "ghp_" + "a1B2" * 9
    post(
        log=log_with(f"Error: the registry refused {secret} again"),
        url=f"https://ci.example.org/?token={secret}",
    )
    assert "the registry refused" in stored()
    assert secret not in stored()
    assert "step fetch" not in stored()


def test_a_run_reported_twice_counts_once(post, bug):
    assert [post(log=BUSY).status_code for _ in range(2)] == [201, 200]
    assert (counted(), Sighting.objects.count()) == ([1, 1], 1)


def test_a_second_report_adds_what_the_first_lacked(post, bug):
    post(log=BUSY, outcome="passed")
    post(log=STALLED, outcome="failed")
    statistics = statistics_of(bug, ANYONE, 7)
    assert (counted(), statistics.total.failed_hits, statistics.too_broad) == ([1, 1], 1, [])
    assert waiting() == [(STALLED, 1)]


def test_the_jobs_of_a_matrix_count_apart(post):
    for fields in ({}, {"platform": "GCP"}, {"build": "1.3.0"}, {"name": "unit"}, {"id": 2}):
        assert post(outcome="passed", **fields).status_code == 201
    assert counted() == [5, 0]


def test_a_run_with_no_url_is_known_by_its_log(post):
    assert [post(url="", log=log).status_code for log in (BUSY, BUSY, STALLED)] == [201, 200, 201]


def test_runs_that_arrive_together_are_each_counted_once(transactional_db, bug):
    def send(number):
        try:
            report(BUSY, STALLED, url=f"https://ci.example.org/same/{number % 3}", build="1.2.6")
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, range(12)))
    assert (counted(), bug.sightings.count(), bug.regressions.count()) == ([3, 3], 3, 1)


def test_junit_tells_the_outcome(post, bug):
    case = f'<testcase name="attach"><%s message="{BUSY}"/></testcase>'
    for number, (tag, outcome) in enumerate(
        [("skipped", "passed"), ("flakyFailure", "passed"), ("error", "failed")]
    ):
        junit = f'<?xml version="1.0" encoding="UTF-16"?><testsuite>{case % tag}</testsuite>'
        assert post(id=number, junit=junit).json()["run"]["outcome"] == outcome
    statistics = statistics_of(bug, ANYONE, 7)
    assert (statistics.total.hits, statistics.too_broad) == (2, [])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": " "}, "name"),
        ({"url": "javascript:alert(1)"}, "http"),
        ({"url": "", "outcome": "passed"}, "cannot be told"),
        ({"outcome": "cancelled"}, "cancelled"),
        ({"finished": "2999-01-01T00:00:00Z"}, "between 2000 and now"),
        ({"junit": "<testsuite><testcase>"}, "cut short"),
        ({"junit": "<html/>"}, "not JUnit"),
        ({"log": "\x01\x02\x03" * 50}, "binary"),
        ({"status": "failed"}, "Extra inputs"),
    ],
)
def test_bad_input_is_named_and_nothing_is_stored(post, fields, cause):
    response = post(**fields)
    assert (response.status_code, cause in response.text, Run.objects.count()) == (422, True, 0)


def test_reporting_needs_the_role(client, client_of):
    assert client.post("/api/v1/runs", RUN, "application/json").status_code == 401
    assert client_of("reader", token=True).post("/api/v1/runs", RUN, "application/json").status_code == 403


def test_an_excerpt_expires_and_its_counts_stay(bug, settings):
    report(BUSY, STALLED, days_ago=11)
    report(DEADLOCK, days_ago=10)
    settings.EXCERPT_DAYS = 10
    background.catch_up()
    assert [text in stored() for text in (BUSY, STALLED, DEADLOCK)] == [False, False, True]
    assert statistics_of(bug, ANYONE, 30).total.hits == 1
    report(STALLED)
    assert waiting() == [(STALLED, 2), (DEADLOCK, 1)]


def test_an_excerpt_comes_from_a_recent_run(db):
    report("Error: the lease on 10.0.0.1 ran out", days_ago=5)
    report("Error: the lease on 10.0.0.2 ran out")
    assert Excerpt.objects.get().text == "Error: the lease on 10.0.0.2 ran out"


def test_a_purge_covers_runs_and_shared_results_now_and_later(add_user):
    secret = "opensesamebrigade"
    error, user = f"Error: the vault refused {secret} at the door", add_user()
    report(error, name=f"deploy-{secret}")
    shared = sharing.share(sharing.Draft(error), user)
    background.catch_up()
    terms = bytes(Excerpt.objects.get().terms)
    purge(secret, Author("administrator-1"))
    report(f"Error: nobody has heard of {secret} here")
    background.catch_up()
    shared.refresh_from_db()
    assert secret not in stored() + shared.text + sharing.share(sharing.Draft(error), user).text
    assert bytes(Excerpt.objects.earliest("pk").terms) != terms


def test_a_merge_keeps_the_sightings_of_both(bug, add_bug):
    other = add_bug(
        symptoms=[{"text": STALLED}],
        product="Widget",
        fixed_in=["1.2.5"],
        status="closed",
        resolution="fixed",
    )
    report(BUSY, STALLED, build="1.2.6")
    report(STALLED)
    merge(bug, other, Author("editor-1"))
    background.catch_up()
    assert (statistics_of(bug, ANYONE, 7).total.hits, bug.regressions.filter(closed=None).count()) == (2, 1)


@pytest.mark.parametrize(
    ("log", "outcome"),
    [
        (f"{STALLED}\n[INFO] BUILD SUCCESS\n[INFO] Total time: 3 s", "passed"),
        (f"{log_with(BUSY, STALLED)}\n===== 12 passed in 3.10s =====", "passed"),
        (f"{STALLED}\nok  \texample.org/shop\t0.31s", "passed"),
        (f"{STALLED}\n===== 1 failed, 12 passed in 3.10s =====", "failed"),
        (f"{STALLED}\nBUILD SUCCESSFUL in 3s\n{STALLED}", "failed"),
        (f"{STALLED}\nmake: *** [all] Error 2\nBUILD SUCCESSFUL in 3s", "failed"),
        ("--- FAIL: TestCart (0.00s)\n    cart_test.go:9: got 1\nok  \texample.org/shop\t0.31s", "failed"),
        (f"{STALLED}\n0 passed, 0 skipped", "failed"),
        (log_with(STALLED), "failed"),
    ],
)
def test_a_log_that_ends_in_success_has_passed_despite_its_errors(post, bug, log, outcome):
    assert post(log=log).json()["run"]["outcome"] == outcome


def test_an_error_that_is_ignored_as_noise_fails_no_run(post):
    report(STALLED)
    Excerpt.objects.update(ignored=True)
    logs = [log_with(STALLED), log_with(STALLED, DEADLOCK), f"{STALLED}\nmake: *** [all] Error 2"]
    outcomes = [post(id=number, log=log).json()["run"]["outcome"] for number, log in enumerate(logs)]
    assert outcomes == ["passed", "failed", "failed"]
