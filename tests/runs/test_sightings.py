from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kb.models.visibility import Operator
from kb.runs import background, inbox
from kb.runs.overview import week_in_ci
from kb.runs.sightings import report_hit, statistics_of
from tests.runs.ci import ANYONE, BUSY, DEADLOCK, STALLED, change, log_with, report, waiting


def test_shares_by_day_version_and_platform(bug, add_user):
    report(BUSY, build="1.2.1", platform="RHV", days_ago=40)
    report(BUSY, build="1.2.1", platform="RHV", days_ago=2)
    report(STALLED, build="1.2.2", platform="ovirt")
    report(build="1.2.2", platform="oVirt")
    report(build="1.3.0", platform="AWS")
    report_hit(bug, add_user(), version="1.1.0")

    seen, today = statistics_of(bug, ANYONE, 30), timezone.localdate()
    assert (seen.first_seen, seen.last_seen) == (today - timedelta(days=40), today)
    assert (seen.total.share_of_runs, seen.total.share_of_failed_runs, seen.total.reports) == (
        1 / 4,
        1 / 2,
        1,
    )
    assert [(name, each.hits, each.runs) for name, each in seen.by_version.items()] == [
        ("1.2", 1, 3),
        ("1.1", 0, 0),
    ]
    assert seen.by_platform["oVirt"].share_of_runs == 1 / 3
    assert [each.hits for each in seen.by_day.values()][-3:] == [1, 0, 0]


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(
            st.sets(st.sampled_from([BUSY, STALLED, DEADLOCK])),
            st.sampled_from(["passed", "failed"]),
            st.integers(0, 2),
        ),
        min_size=1,
        max_size=5,
    )
)
def test_no_share_passes_100_percent(bug, add_user, runs):
    with transaction.atomic():
        change(bug, symptoms=[{"text": BUSY}, {"text": STALLED}])
        for errors, outcome, number in runs:
            report(
                *sorted(errors),
                outcome=outcome,
                url=f"https://ci.example.org/again/{number}",
                days_ago=len(errors),
            )
        report_hit(bug, add_user())
        seen, week = statistics_of(bug, ANYONE, 7), week_in_ci(ANYONE)
        for each in (seen.total, *seen.by_day.values(), *seen.by_version.values(), week.hitters[0].frequency):
            assert each.hits <= each.runs
            assert each.failed_hits <= each.failed_runs
        assert week.runs == len({number for _, _, number in runs})
        assert week.unexplained >= 0
        transaction.set_rollback(True)


def test_a_symptom_in_passing_runs_is_too_broad_until_it_is_narrowed(bug, client):
    change(bug, symptoms=[{"text": BUSY}, {"text": STALLED}])
    report(BUSY)
    report(STALLED, outcome="passed")
    assert [(each.symptom.text, each.passing_runs) for each in statistics_of(bug, ANYONE, 7).too_broad] == [
        (STALLED, 1)
    ]
    assert "Too broad" in client.get(bug.get_absolute_url()).text
    change(bug, symptoms=[{"text": BUSY}])
    assert statistics_of(bug, ANYONE, 7).too_broad == []


def test_a_person_counts_once_a_day(bug, client, client_of):
    address, reader = f"/api/v1/bugs/{bug.pk}/sightings", client_of("reader", token=True)
    assert client.get(address).json() is None
    assert client.post(address, {}, "application/json").status_code == 401
    assert [reader.post(address, {}, "application/json").json()["is_new"] for _ in range(2)] == [True, False]
    total = client.get(address).json()["total"]
    assert (total["reports"], total["hits"], total["share_of_runs"]) == (1, 0, None)


def test_a_known_failure_hides_no_new_one_in_the_overview(bug, client):
    report(BUSY)
    partly = report(BUSY, STALLED)
    report(DEADLOCK)
    report(outcome="failed")
    report(DEADLOCK, outcome="passed")
    report(BUSY, days_ago=8)
    week = client.get("/api/v1/overview").json()
    assert [week[name] for name in ("runs", "failed", "explained", "partly", "share_explained")] == [
        5,
        4,
        1,
        1,
        0.25,
    ]
    assert [(each.bug, each.frequency.hits, each.hits_before) for each in week_in_ci(ANYONE).hitters] == [
        (bug, 2, 1)
    ]
    inbox.set_ignored(partly.occurrences.get(excerpt__text=STALLED).excerpt, True)
    assert week_in_ci(ANYONE).explained == 2


@pytest.mark.parametrize("part", ["bug", "symptom"])
def test_what_is_restricted_looks_unknown_to_others(add_bug, client, client_of, part):
    symptoms = [{"text": BUSY, "restricted": part == "symptom"}]
    bug = add_bug(
        title="zorblax" if part == "bug" else "Open",
        restricted=part == "bug",
        symptoms=symptoms,
        fixed_in=["1.0.1"],
        status="closed",
        resolution="fixed",
    )
    sent = {"name": "e2e", "id": "1", "build": "1.0.2", "log": log_with(BUSY)}
    reply = client_of("editor", token=True).post("/api/v1/runs", sent, "application/json").json()
    background.catch_up()

    assert (reply["reports"][0]["verdict"], reply["reports"][0]["matches"]) == ("none", [])
    assert (waiting(), waiting(Operator())) == ([(BUSY, 1)], [])
    assert (week_in_ci(ANYONE).explained, week_in_ci(Operator()).explained) == (0, 1)
    assert statistics_of(bug, ANYONE, 7) is None
    insider = client_of("reader", reads_restricted=True)
    for address in (
        "/ci/",
        "/ci/runs/",
        "/ci/regressions/",
        reply["run"]["page"],
        "/api/v1/regressions",
        "/api/v1/overview",
    ):
        assert bug.external_id not in client.get(address).text
        assert bug.external_id in insider.get(address).text


def test_a_quiet_line_that_only_a_restricted_bug_knows_stays_out_of_the_inbox(add_bug):
    add_bug(restricted=True, symptoms=[{"required": ["step sign is done"]}])
    report(STALLED)
    assert waiting() == [(STALLED, 1)]


def test_a_commit_is_no_version(bug):
    for build in ("4f2a9c1", "1234567"):
        report(BUSY, build=build)
    assert list(statistics_of(bug, ANYONE, 7).by_version) == [""]


def test_runs_that_name_no_product_are_counted_with_the_bugs_own(bug):
    report(BUSY, build="1.2.1")
    report(build="1.2.2", product="widget")
    report(BUSY, build="1.2.0", product="Gadget")
    rows = statistics_of(bug, ANYONE, 7).by_version
    assert [(name, each.hits, each.runs) for name, each in rows.items()] == [
        ("1.2", 1, 2),
        ("Gadget 1.2", 1, 1),
    ]


def test_shares_leave_out_other_products_runs(bug):
    report(BUSY, product="Widget", platform="AWS")
    report(platform="AWS")
    for errors in ((), (STALLED,)):
        report(*errors, product="Gadget", platform="AWS")
    seen, week = statistics_of(bug, ANYONE, 7), week_in_ci(ANYONE)
    for each in (seen.total, seen.by_platform["AWS"], week.hitters[0].frequency):
        assert (each.share_of_runs, each.share_of_failed_runs) == (1 / 2, 1)
    assert week.runs == 4

    report(BUSY, product="Gadget")
    assert statistics_of(bug, ANYONE, 7).total == week_in_ci(ANYONE).hitters[0].frequency
    assert statistics_of(bug, ANYONE, 7).total.share_of_runs == 2 / 5


def test_spellings_of_a_platform_that_no_bug_names_are_counted_together(bug):
    for platform in ("Metal-X", "metal x"):
        report(BUSY, platform=platform)
    assert list(statistics_of(bug, ANYONE, 7).by_platform) == ["Metal-X"]
