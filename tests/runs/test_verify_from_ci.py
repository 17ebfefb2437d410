from kb.runs.verify_from_ci import ci_searches
from tests.runs.ci import ANYONE, BUSY, STALLED, change, report


def hit_half_the_time():
    for _ in range(6):
        report(BUSY, build="1.2.1", platform="AWS", days_ago=20)
        report(build="1.2.1", platform="AWS", days_ago=21)


def test_clean_runs_fill_a_verification_once_they_prove_enough(bug, client_of):
    hit_half_the_time()
    for build in ("1.2.10", "1.2.6", "1.2.6", "1.2.7", "1.2.7"):
        report(build=build, platform="AWS")
    assert ci_searches(bug, ANYONE, 14)[0].result == "inconclusive"
    report(build="1.2.7", platform="AWS")

    tester = client_of("qa")
    ((_, link),) = tester.get(f"/bugs/{bug.pk}/verify-from-ci/").context["searches"]
    filled = tester.get(link).context["form"].initial
    tester.post(f"/bugs/{bug.pk}/verify/", filled)
    check = bug.verifications.get()
    assert (check.result, check.method, check.build, check.platform.name) == (
        "verified",
        "ci_search",
        "1.2.6",
        "AWS",
    )
    assert (check.window_hours, check.runs, check.hits) == (336, 6, 0)
    assert "At a rate of 50% (6 of 12 runs), the confidence from 6 clean runs is 95%" in check.steps


def test_runs_that_could_not_show_the_bug_prove_nothing(bug):
    hit_half_the_time()
    report(build="1.2.6", platform="AWS")
    report(STALLED, build="1.2.6", platform="AWS")
    for other in (
        {"name": "lint"},
        {"platform": "GCP"},
        {"build": "1.2.4"},
        {"product": "Gadget"},
        {"days_ago": 15},
    ):
        report(**{"build": "1.2.6", "platform": "AWS"} | other)
    assert [(each.clean, each.left_out) for each in ci_searches(bug, ANYONE, 14)] == [(1, 1)]


def test_a_hit_on_a_fixed_build_fills_a_failure(bug):
    report(build="1.2.5")
    report(BUSY, build="1.2.6")
    filled = ci_searches(bug, ANYONE, 14)[0].verification()
    assert [filled[name] for name in ("result", "build", "runs", "hits")] == ["failed", "1.2.6", 2, 1]


def test_a_bug_that_ci_never_saw_is_left_to_the_tester(bug):
    change(bug, platforms=["RHV"])
    report(build="1.2.5", platform="oVirt")
    report(build="1.2.5", platform="AWS")
    assert [(each.platform, each.result) for each in ci_searches(bug, ANYONE, 14)] == [("oVirt", "")]


def test_a_tester_can_name_the_first_build_with_the_fix(add_bug):
    bug, nightly = add_bug(symptoms=[{"text": BUSY}]), "4.11.0-0.nightly-2022-05-%02d-120000"
    report(BUSY, build=nightly % 20)
    for day in (24, 25, 26):
        report(build=nightly % day)
    assert ci_searches(bug, ANYONE, 14) == []
    assert [(each.clean, each.rate.share) for each in ci_searches(bug, ANYONE, 14, nightly % 25)] == [
        (2, 0.5)
    ]


def test_one_hit_and_one_clean_run_prove_little(bug):
    report(BUSY, build="1.2.1", days_ago=20)
    report(build="1.2.6")
    (search,) = ci_searches(bug, ANYONE, 14)
    assert search.result == "inconclusive"
    assert search.summary.endswith("(1 of 1 run), the confidence from 1 clean run is 50%; 95% takes 19.")


def test_another_products_runs_do_not_thin_the_rate(bug):
    report(BUSY, build="1.2.1", product="Widget", days_ago=20)
    report(build="1.2.1", product="Gadget", days_ago=20)
    report(build="1.2.6", product="Widget")
    assert ci_searches(bug, ANYONE, 14)[0].rate.runs == 1
