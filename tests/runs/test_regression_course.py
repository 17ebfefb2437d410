"""What becomes of a regression as QA tests it, and as earlier runs arrive."""

import pytest

from kb.editing.verifying import record_verification, retract
from kb.models.visibility import Operator
from kb.records import VerificationRecord
from kb.runs import background, regressions
from tests.runs.ci import ANYONE, BUSY, change, report


@pytest.fixture
def record(bug, add_user):
    tester = add_user("qa", reads_restricted=True)

    def record_(result, build, **more):
        check = VerificationRecord(result=result, build=build, **more)
        return record_verification(bug, check, tester, insist=True)

    return record_


def open_ones(viewer=ANYONE):
    background.catch_up()
    return regressions.summaries(regressions.open_regressions_for(viewer), viewer)


def state(viewer=ANYONE):
    return [(each.runs, each.confirmed_by and each.confirmed_by.build) for each in open_ones(viewer)]


@pytest.mark.parametrize("build", ["1.2.5", "1.2.6", "1.2.7"])
@pytest.mark.parametrize(
    "then", [{}, {"status": "Open", "resolution": ""}, {"fixed_in": ["1.2.9"]}, {"affects": ["1.2.6"]}]
)
def test_a_failure_confirms_it_and_it_stays_open(bug, record, build, then):
    report(BUSY, build="1.2.6")
    record("failed", build)
    change(bug, **then)
    assert state() == [(1, build)]
    report(BUSY, build="1.2.8")
    report(BUSY, build="1.2.1")
    assert (state(), bug.regressions.count()) == ([(2, build)], 1)


def test_pages_and_the_api_say_that_it_is_confirmed(bug, record, client):
    report(BUSY, build="1.2.6")
    check = record("failed", "1.2.6")
    for address in (bug.get_absolute_url(), "/qa/", "/ci/regressions/"):
        assert "Confirmed regression" in client.get(address).text
    assert client.get("/api/v1/regressions").json()[0]["confirmed_by"] == check.pk


def test_a_hit_after_a_failure_raises_one_at_the_webhook(record, hook):
    record("failed", "1.2.6")
    report(BUSY, build="1.2.7")
    assert state() == [(1, "1.2.6")]
    assert [each.json["event"] for each in hook.heard] == ["regression"]


def test_a_test_from_before_the_fix_or_a_retracted_one_confirms_nothing(record, add_user):
    record("failed", "1.2.3")
    report(BUSY, build="1.2.6")
    record("reproduced", "1.2.0")
    record("failed", "1.3.1")
    retract(record("failed", "1.2.6"), "The wrong cluster.", add_user("qa"))
    assert state() == [(1, None)]


def test_a_restricted_failure_confirms_it_only_for_those_who_may_read_it(record):
    report(BUSY, build="1.2.6")
    record("failed", "1.2.6", restricted=True)
    assert (state(), state(Operator())) == ([(1, None)], [(1, "1.2.6")])


def test_a_later_pass_on_that_platform_ends_it(bug, record):
    report(BUSY, build="1.2.6")
    record("failed", "1.2.6", platform="AWS")
    record("verified", "1.2.8", platform="GCP")
    assert state() == [(1, "1.2.6")]
    record("verified", "1.2.9", platform="AWS")
    assert state() == []
    assert bug.regressions.get().reason == "It was confirmed, and is verified on 1.2.9."
    report(BUSY, build="1.2.7")
    assert state() == []
    report(BUSY, build="1.2.9")
    assert state() == [(1, None)]


def test_a_run_from_before_its_closing_does_not_raise_it_again(bug, hook):
    report(BUSY, build="1.2.6", days_ago=1)
    regressions.close(bug.regressions.get(), "Mislabelled.", "qa-1")
    for days_ago in (60, 0.001):
        report(BUSY, build="1.2.5", days_ago=days_ago)
    assert (state(), len(hook.heard)) == ([], 1)
    report(BUSY, build="1.2.5")
    assert state() == [(1, None)]


def test_the_latest_is_the_run_that_finished_last(bug, client):
    newest = report(BUSY, build="1.2.7")
    for days_ago in (0.001, 60):
        report(BUSY, build="1.2.5", days_ago=days_ago)
    assert open_ones()[0].latest.run == newest
    assert client.get(f"/bugs/{bug.pk}/sightings/").context["rows"][0].run == newest


@pytest.mark.parametrize(
    ("setup", "runs"),
    [
        ({"build": "Widget 1.2.6"}, 1),
        ({"build": "widget-1.2.6", "product": "widget"}, 1),
        ({"build": "1.2.6 (build 77)"}, 1),
        ({"build": "Gadget 1.2.6"}, 0),
        ({"build": "Gadget 1.2.6", "product": "Widget"}, 0),
    ],
)
def test_a_runs_build_is_read_as_a_verifications_is(bug, setup, runs):
    report(BUSY, **setup)
    assert state() == [(1, None)] * runs
