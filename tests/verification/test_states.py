from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.models import Verification
from kb.models.verification import QaSummary
from kb.models.visibility import Operator
from kb.verification.confidence import Rate, proof, rate_ruled_out
from kb.verification.rules import state_and_deciding_record
from kb.verification.states import standings

APRIL, MAY = "4.11.0-0.nightly-2022-04-24-085400", "4.11.0-0.nightly-2022-05-25-193227"


def state_of(*records):
    """Each record is "result build", in the order recorded."""
    parts = (record.partition(" ") for record in records)
    return state_and_deciding_record(
        [Verification(pk=n, result=a, build=b) for n, (a, _, b) in enumerate(parts, 1)], ""
    )[0]


@pytest.mark.parametrize(
    ("records", "state"),
    [
        ([], "untested"),
        (["inconclusive 4.11.1"], "inconclusive"),
        (["reproduced 4.11.1", "inconclusive 4.11.2"], "reproduced"),
        (["failed 4.11.1", "verified 4.11.2"], "verified"),
        (["verified 4.11.10", "failed 4.11.9"], "verified"),
        (["verified 4.11.2", "failed 4.11.2"], "failed"),
        (["failed 4.11.2", "verified 4.11.2"], "failed"),
        (["failed 4.11.3", "verified 4.11.2"], "failed"),
        (["verified 4.11.2", "reproduced 4.11.3"], "failed"),
        (["verified 4.11.2", "inconclusive 4.11.3"], "verified"),
        (["verified 4.11.2", "failed 4.11.3", "verified 4.11.4"], "verified"),
        ([f"verified {MAY}", f"failed {APRIL}"], "verified"),
        ([f"verified {APRIL}", f"failed {MAY}"], "failed"),
        ([f"verified {MAY}", "failed 4.11.0-0.ci-2022-01-01-000000"], "verified"),
        ([f"verified {MAY}", "failed 4.11.3"], "failed"),
        (["verified 4.11.2", "failed"], "verified"),
        (["verified", "failed 4.11.2"], "failed"),
        (["verified", "reproduced 4.11.2"], "verified"),
        (["verified build-a", "failed build-b", "verified build-c"], "verified"),
    ],
)
def test_only_a_failure_on_the_same_or_a_later_build_overturns_a_pass(records, state):
    assert state_of(*records) == state


@given(st.lists(st.tuples(st.sampled_from(Verification.Result.values), st.integers(0, 12)), max_size=8))
def test_with_ordered_builds_the_newest_decides_whenever_it_was_recorded(records):
    passes = [patch for result, patch in records if result == "verified"]
    failures = [patch for result, patch in records if result in ("failed", "reproduced")]
    state = state_of(*(f"{result} 1.2.{patch}" for result, patch in records))
    assert (state == "verified") == (max(passes, default=-1) > max(failures, default=-1))


def check(result, build="", platform="", **others):
    return {"result": result, "build": build, "platform": platform} | others


@pytest.mark.parametrize(
    ("bug", "state", "cells"),
    [
        (
            {"fixed_in": ["1.1.4", "1.2.1"], "verifications": [check("verified", "1.2.1")]},
            "partial",
            {"1.1 None": "untested", "1.2 None": "verified"},
        ),
        (
            {"platforms": ["AWS", "GCP"], "verifications": [check("verified", "1.2.1", "aws")]},
            "partial",
            {"1.2 AWS": "verified", "1.2 GCP": "untested"},
        ),
        (
            {"platforms": ["AWS"], "targets": ["1.2.0"], "verifications": [check("verified")]},
            "verified",
            {"1.2 AWS": "verified"},
        ),
        (
            {
                "fixed_in": ["1.2.1"],
                "verifications": [check("reproduced", "1.3.0"), check("verified", "1.2.1")],
            },
            "verified",
            {"1.2 None": "verified", "1.3 None": "reproduced"},
        ),
        (
            {"verifications": [check("failed", "1.2.1", "AWS"), check("verified", "1.2.2")]},
            "failed",
            {"1.2 AWS": "failed", "1.2 None": "verified"},
        ),
        (
            {
                "verifications": [
                    check("verified", "1.2.1", suggested=True),
                    check("failed", retraction="Mistake"),
                ]
            },
            "untested",
            {" None": "untested"},
        ),
    ],
    ids=["branches", "platforms", "a bare statement", "another branch", "a named failure", "nothing counts"],
)
def test_states_are_kept_by_branch_and_platform(add_bug, bug, state, cells):
    pk = add_bug(**bug).pk
    assert {f"{c.branch} {c.platform}": c.state for c in standings([pk], Operator())[pk].cells} == cells
    assert QaSummary.objects.get(bug=pk).insider_state == state


def test_a_restricted_record_decides_only_for_those_who_may_read_it(add_bug):
    pk = add_bug(verifications=[check("verified", "1.2.1"), check("failed", "1.2.2", restricted=True)]).pk
    assert QaSummary.objects.values_list("public_state", "insider_state").get(bug=pk) == (
        "verified",
        "failed",
    )


def test_clean_runs_of_a_rare_bug():
    assert Rate(0.0017).runs_needed == 1761
    assert (
        proof(1760, Rate(0.0017))
        == "At a rate of 0.17%, the confidence from 1,760 clean runs is 94%; 95% takes 1,761."
    )
    assert proof(300, None) == "With 300 clean runs, a rate above 0.994% is ruled out at 95% confidence."
    assert proof(1, Rate(1.0)) == "At a rate of 100%, the confidence from 1 clean run is 99%; 95% takes 1."


@given(st.floats(1e-5, 0.9))
def test_the_runs_needed_are_the_fewest_that_suffice(rate):
    runs = Rate(rate).runs_needed
    assert Rate(rate).confidence(runs - 1) < 0.95 + 1e-9
    assert Rate(rate).confidence(runs) > 0.95 - 1e-8
    assert rate_ruled_out(runs) <= rate + 1e-8


@given(st.integers(1, 40), st.integers(0, 400), st.integers(0, 400))
def test_a_counted_rate_gives_fishers_exact_test(hits, misses, clean):
    rate = Rate.counted(hits, hits + misses)
    assert rate.confidence(clean) == pytest.approx(1 - comb(rate.runs, hits) / comb(rate.runs + clean, hits))
    assert rate.runs_needed >= Rate(rate.share).runs_needed
    assert rate.is_proof(rate.runs_needed)


@pytest.mark.parametrize("share", [0.02, 0.2, 0.6])
@pytest.mark.parametrize(("before", "after"), [(1, 1), (3, 10), (10, 30), (50, 20)])
def test_an_unfixed_bug_is_called_verified_at_most_one_time_in_twenty(share, before, after):
    chance = sum(
        comb(before, hits) * share**hits * (1 - share) ** (before - hits + after)
        for hits in range(1, before + 1)
        if Rate.counted(hits, before).is_proof(after)
    )
    assert chance <= 0.05
