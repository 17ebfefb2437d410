from datetime import date

import pytest

from kb.versions import parse
from kb.versions.evidence import Evidence
from kb.versions.release_dates import ReleaseDates
from kb.versions.rules.any_version import judge
from kb.versions.statuses import Closure, closure_of


def evidence(scheme="", **versions):
    return Evidence(scheme=scheme, **{field: frozenset(texts.split()) for field, texts in versions.items()})


def nightly(day, branch="4.11", stream="nightly"):
    return f"{branch}.0-0.{stream}-2022-{day}-085400"


ERRATUM = {"affects": "4.9", "targets": "4.11.0", "errata": "4.11.1"}
TWO_MAJORS = {"affects": "2.7.1", "fixed_in": "2.7.4 3.0.0"}
BOTH = {"affects": "3.0.0", "fixed_in": "3.0.0"}
BACKPORTED = {"affects": "4.19.19 4.20.4", "fixed_in": "4.19.21 4.20.8"}
NIGHTLIES = {"affects": nightly("04-24"), "passed": nightly("05-25")}
NIGHTLIES_SHIPPED = NIGHTLIES | {"affects": f"4.11 {nightly('04-24')}", "errata": "4.11.0"}
SEEN_AGAIN = {"affects": "1.0.0 1.0.5", "fixed_in": "1.0.3"}
PACKAGE = {"affects": "2.13.3-1.el8", "fixed_in": "0:2.13.3-3.el8_6.1"}


@pytest.mark.parametrize("scheme", ["", "openshift"])
@pytest.mark.parametrize(
    ("record", "asked", "label", "fixed_in"),
    [
        (ERRATUM, "4.9.17", "affected", "4.11.1"),
        (ERRATUM, "4.9", "affected", "4.11.1"),
        (ERRATUM, "4.10.5", "probably affected", "4.11.1"),
        (ERRATUM, "4.11.0", "probably affected", "4.11.1"),
        (ERRATUM, "4.11.0-rc.3", "probably affected", "4.11.1"),
        (ERRATUM, "4.11.1", "fixed", "4.11.1"),
        (ERRATUM, "v4.11.20+amd64", "fixed", "4.11.1"),
        (ERRATUM, "4.12.3", "unknown", "4.11.1"),
        (ERRATUM, "4.11", "unknown", "4.11.1"),
        (ERRATUM, "4.11.x", "unknown", "4.11.1"),
        (ERRATUM, "4.11.z", "unknown", "4.11.1"),
        (ERRATUM, "4.8.2", "unknown", "4.11.1"),
        (ERRATUM, nightly("12-01"), "unknown", "4.11.1"),
        (ERRATUM, nightly("12-01", "4.10"), "probably affected", "4.11.1"),
        (ERRATUM, "4.x", "unknown", None),
        (ERRATUM, "latest", "unknown", None),
        (ERRATUM | {"fixed_in": "4.11.0"}, "4.11.0", "probably affected", "4.11.1"),
        (ERRATUM | {"fixed_in": "4.11.0"}, "4.12.3", "unknown", "4.11.1"),
        (ERRATUM | {"errata": "4.11.0"}, "4.12.3", "probably fixed", "4.11.0"),
        (ERRATUM | {"errata": "4.11.0"}, "4.11", "fixed", "4.11.0"),
        (ERRATUM | {"errata": "4.11.1 4.10.20"}, "4.9.17", "affected", "4.10.20"),
        (ERRATUM | {"passed": nightly("05-25")}, "4.11.0", "probably affected", "4.11.1"),
        (ERRATUM | {"passed": "4.11"}, "4.11.0", "probably affected", "4.11.1"),
        (ERRATUM | {"failed": "4.11.1"}, "4.11.1", "affected", None),
        (ERRATUM | {"failed": "4.11.1"}, "4.11.2", "probably affected", None),
        (ERRATUM | {"not_affected": "4.8"}, "4.8.2", "not affected", None),
        (ERRATUM | {"not_affected": "4.8.1"}, "4.8.2", "unknown", "4.11.1"),
        (ERRATUM | {"not_affected": "3.x"}, "3.11.5", "not affected", None),
        (ERRATUM | {"not_affected": "4.9"}, "4.9.2", "affected", "4.11.1"),
        (ERRATUM | {"not_affected": "4.9.2"}, "4.9.2", "not affected", None),
        (TWO_MAJORS, "2.7.3", "affected", "2.7.4"),
        (TWO_MAJORS, "2.8.0", "probably affected", "3.0.0"),
        (TWO_MAJORS, "3.1.0", "probably fixed", "3.0.0"),
        (TWO_MAJORS, "2.7.10", "fixed", "2.7.4"),
        (TWO_MAJORS, "2.7.4-SNAPSHOT", "affected", "2.7.4"),
        (TWO_MAJORS, "2.7.4-vendor1", "unknown", "2.7.4"),
        (TWO_MAJORS, "2.7.5-vendor1", "probably fixed", "2.7.4"),
        ({"affects": "2.7.1", "fixed_in": "2.8.0 3.0.0-alpha1"}, "2.9.2", "probably fixed", "2.8.0"),
        ({"affects": "2.7.1", "fixed_in": "2.9.0 3.1.0"}, "3.0.3", "probably affected", "3.1.0"),
        ({"affects": "0.19.0", "fixed_in": "0.20-append"}, "0.20.2", "unknown", None),
        ({"affects": "0.19.0", "fixed_in": "0.20-append"}, "0.21.0", "unknown", None),
        ({"affects": "0.19.0", "fixed_in": "feature-branch"}, "0.21.0", "unknown", None),
        ({"affects": "4.13.2"}, "4.14.0", "probably affected", None),
        ({"affects": "4.13.2"}, "4.13", "probably affected", None),
        ({"affects": "4.13.2"}, "4.13.1", "unknown", None),
        (BOTH, "3.0.0", "fixed", "3.0.0"),
        (BOTH, "3.0.0-rc.1", "affected", "3.0.0"),
        (BOTH, "3.0.1", "fixed", "3.0.0"),
        (BACKPORTED, "4.20.5", "affected", "4.20.8"),
        (BACKPORTED, "4.20.2", "unknown", "4.20.8"),
        (BACKPORTED, "4.19.22", "fixed", "4.19.21"),
        (BACKPORTED | {"fixed_in": "4.19.21"}, "4.20.9", "affected", None),
        (BACKPORTED | {"fixed_in": "4.19.21"}, "4.21.0", "probably affected", None),
        (NIGHTLIES, nightly("04-24"), "affected", None),
        (NIGHTLIES, nightly("05-01"), "probably affected", None),
        (NIGHTLIES, nightly("05-25"), "fixed", None),
        (NIGHTLIES, nightly("06-01"), "fixed", None),
        (NIGHTLIES, nightly("04-01"), "unknown", None),
        (NIGHTLIES, nightly("06-01", stream="ci"), "unknown", None),
        (NIGHTLIES, nightly("06-01", stream="nightly-multi"), "unknown", None),
        (NIGHTLIES, nightly("06-01", "4.12"), "unknown", None),
        (NIGHTLIES, "4.11.0", "unknown", None),
        (NIGHTLIES | {"failed": nightly("06-01")}, nightly("06-02"), "probably affected", None),
        (NIGHTLIES | {"failed": nightly("06-01", stream="ci")}, nightly("06-02"), "probably fixed", None),
        (NIGHTLIES_SHIPPED, nightly("05-01"), "probably affected", "4.11.0"),
        (NIGHTLIES_SHIPPED, nightly("06-01"), "fixed", "4.11.0"),
        (NIGHTLIES_SHIPPED, "4.11.0", "fixed", "4.11.0"),
        (NIGHTLIES_SHIPPED, "4.11.0-0.okd-2023-01-14-152430", "unknown", "4.11.0"),
        (SEEN_AGAIN, "1.0.4", "probably fixed", None),
        (SEEN_AGAIN, "1.0.6", "probably affected", None),
        ({"affects": "1.0.0 1.4.0", "fixed_in": "1.1.0"}, "1.5.0", "probably affected", None),
        ({"targets": "4.11.0"}, "4.11.0", "probably affected", None),
        ({"affects": "4.11", "targets": "4.11.0"}, "4.11.0", "probably affected", None),
        ({"affects": "4.9", "fixed_in": "4.10.z"}, "4.10.5", "unknown", None),
        ({"affects": "1.0.0", "passed": "1.0.4"}, "1.0.5", "fixed", "1.0.4"),
        ({"affects": "1.0.0", "passed": "1.0.4"}, "1.0.2", "probably affected", "1.0.4"),
        ({"fixed_in": "1.1.0", "passed": "1.2.4"}, "1.3.0", "probably fixed", "1.1.0"),
        ({"affects": "4.13.2"}, "4.15.9", "probably affected", None),
        ({"affects": "4.13.2"}, "4.16.0", "unknown", None),
        ({"affects": "4.13.2"}, "5.0.0", "unknown", None),
        ({"affects": "4.x"}, "4.19.2", "probably affected", None),
        ({"affects": "4.7.4", "fixed_in": "4.20.0"}, "4.19.2", "probably affected", "4.20.0"),
        ({"affects": "4.7.4", "targets": "4.8.0"}, "4.19.2", "unknown", None),
        ({"affects": "4.8.3", "not_affected": "4.8"}, "4.8", "unknown", None),
        ({}, "1.0.0", "unknown", None),
    ],
)
def test_verdict(scheme, record, asked, label, fixed_in):
    verdict = judge(evidence(scheme, **record), asked)
    assert (verdict.label, verdict.fixed_in) == (label, fixed_in), verdict.reason


@pytest.mark.parametrize(
    ("scheme", "record", "asked", "label"),
    [
        ("", {"affects": "4.0", "fixed_in": "4.0"}, "4.0", "fixed"),
        ("", {"affects": "4.0", "fixed_in": "4.0"}, "4.0 RC2", "affected"),
        ("", {"affects": "115", "fixed_in": "116"}, "116", "fixed"),
        ("", {"affects": "0.9.1-incubating", "fixed_in": "0.9.2-incubating"}, "0.9.2", "fixed"),
        ("", {"affects": "1.1.0", "fixed_in": "1.1.1b"}, "1.1.1", "affected"),
        ("", {"affects": "1.0.2y", "fixed_in": "1.0.2za"}, "1.0.2z", "affected"),
        ("", {"affects": "3.7.0", "fixed_in": "3.7b"}, "3.7a", "affected"),
        ("", {"affects": "3.6.0", "fixed_in": "3.7"}, "3.7c", "fixed"),
        ("", {"affects": "3.6.0", "fixed_in": "3.7"}, "3.7b", "probably fixed"),
        ("", {"affects": "1.1.0", "fixed_in": "1.1.1b"}, "1.1.1k", "fixed"),
        ("", {"affects": "115"}, "117", "probably affected"),
        *(
            (scheme, {"affects": "2.36-9+deb12u3", "fixed_in": "2.36-9+deb12u7"}, asked, label)
            for scheme in ("", "debian")
            for asked, label in [
                ("2.36-9+deb12u4", "affected"),
                ("2.36-9+deb12u10", "fixed"),
                ("2.36-9+deb13u1", "unknown"),
            ]
        ),
        *(
            (scheme, {"affects": "v1.28.2+k3s1", "fixed_in": "v1.28.3+k3s2"}, asked, label)
            for scheme in ("", "semantic", "pep440", "maven", "openshift")
            for asked, label in [
                ("v1.28.3+k3s1", "affected"),
                ("v1.28.3+k3s10", "fixed"),
                ("v1.28.4+k3s1", "fixed"),
                ("v1.28.3+rke2r9", "unknown"),
                ("v1.28.3", "unknown"),
            ]
        ),
        ("", {"affects": "1.28.2", "fixed_in": "1.28.3"}, "1.28.3+k3s1", "fixed"),
        ("", {"affects": "1.2.0", "fixed_in": "1.2.3+1a2b3c4"}, "1.2.3+9f8e7d6", "unknown"),
        ("", {"failed": "3.1.5+build.7", "passed": "3.1.5+build.9"}, "3.1.5 (build 10)", "fixed"),
        *(
            (scheme, {"affects": "2.4-1.el9", "fixed_in": "2.4.0-1.el9"}, "2.4-9.el9", "affected")
            for scheme in ("", "rpm")
        ),
        ("rpm", {"affects": "2.3.0", "fixed_in": "2.4.0"}, "2.4.0~rc1-1.el9", "probably affected"),
        ("maven", {"affects": "2.1", "fixed_in": "2.1b"}, "2.1", "affected"),
        ("maven", {"affects": "2.0", "fixed_in": "2.1b1"}, "2.1", "fixed"),
        ("semantic", {"affects": "2.0.0", "fixed_in": "2.1.0b"}, "2.1.0", "probably affected"),
        ("openshift", {"affects": "4.9", "fixed_in": "4.11"}, "4.11.0", "unknown"),
        ("pep440", {"affects": "2.0", "fixed_in": "2.0.1"}, "2.0", "affected"),
        ("pep440", {"affects": "2.0", "fixed_in": "2.0.post1"}, "2.0-1", "fixed"),
        ("maven", {"affects": "5.3.0.Final", "fixed_in": "5.3.0.SP1"}, "5.3.0.GA", "affected"),
        ("semantic", {"affects": "1.0.0-a.1", "fixed_in": "1.0.0-next.2"}, "1.0.0", "fixed"),
        *(
            (scheme, PACKAGE, asked, label)
            for scheme in ("", "rpm")
            for asked, label in [
                ("2.13.3-3.el8", "affected"),
                ("2.13.3-3.el8_6.2.x86_64", "fixed"),
                ("2.13.3-10.el8", "probably fixed"),
                ("2.14.1-1.el8", "probably fixed"),
                ("2.13.3-9.el9", "unknown"),
                ("2.13.3", "unknown"),
            ]
        ),
    ],
)
def test_verdict_in_a_scheme(scheme, record, asked, label):
    assert judge(evidence(scheme, **record), asked).label == label


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ("4.9.17", "Seen in 4.9; no fix on record for 4.9. First fix: 4.11.1."),
        ("4.11.0", "Fix confirmed from 4.11.1, though the target 4.11.0 may already hold it."),
        ("4.11.x", "Fixed from 4.11.1. Give the patch version."),
        ("4.8.2", "Older than any report: first seen in 4.9. First fix: 4.11.1."),
        ("banana", "“banana” cannot be read as a version. Give one such as 4.10.5."),
    ],
)
def test_reason(asked, reason):
    assert judge(evidence(**ERRATUM), asked).reason == reason


@pytest.mark.parametrize(
    ("fix", "branch_opened", "asked", "label"),
    [
        ("4.11.1", date(2023, 1, 17), "4.12.3", "probably fixed"),
        ("4.11.1", date(2023, 1, 17), "4.12", "probably fixed"),
        ("4.11.1", date(2023, 1, 17), "4.12.0-ec.1", "unknown"),
        ("4.11.1", date(2023, 1, 17), nightly("06-01", "4.12"), "unknown"),
        ("4.11.1", date(2022, 1, 17), "4.12.3", "unknown"),
        ("4.11.0", date(2022, 1, 17), "4.12.3", "unknown"),
    ],
)
def test_release_dates_show_whether_a_branch_began_after_the_fix(fix, branch_opened, asked, label):
    dates = ReleaseDates({parse(fix): date(2022, 8, 23), parse("4.12.0"): branch_opened})
    assert judge(evidence(affects="4.9", errata=fix), asked, dates).label == label


def test_a_branch_with_no_date_began_after_those_before_it():
    dates = ReleaseDates({parse("4.11.1"): date(2022, 8, 23), parse("4.12"): date(2023, 1, 17)})
    labels = {judge(evidence(**ERRATUM), each, dates).label for each in ("4.16.20", "4.13.0-ec.1")}
    assert labels == {"probably fixed"}


def test_a_bug_is_presumed_far_past_its_last_report_only_while_it_is_open():
    seen = frozenset(["4.13.2"])
    assert judge(Evidence(affects=seen, is_open=True), "4.19.2").label == "probably affected"
    assert judge(Evidence(affects=seen), "4.19.2").reason.startswith("Last seen in 4.13")


def test_a_dated_build_is_not_sent_to_a_release_that_may_be_older():
    assert not judge(evidence(**NIGHTLIES_SHIPPED), "4.11.0-0.okd-2023-01-14-152430").fix_is_ahead


def test_a_bug_solved_by_configuration_gives_no_fix():
    verdict = judge(Evidence(fixed_in=frozenset(["1.1.0"]), solved_by_configuration=True), "1.0.0")
    assert (verdict.label, verdict.fixed_in) == ("unknown", None)
    assert "configuration" in verdict.reason


@pytest.mark.parametrize(
    ("status", "resolution", "is_fixed"),
    [
        ("", "", True),
        ("closed", "", True),
        ("CLOSED", "ERRATA", True),
        ("Closed", "Done-Errata", True),
        ("Resolved", "Fixed", True),
        ("VERIFIED", "FIXED", True),
        ("closed", "completed", True),
        ("VERIFIED", "", False),
        ("ON_QA", "---", False),
        ("Patch Available", "", False),
        ("Reopened", "Fixed", False),
        ("Resolved", "Won't Fix", False),
        ("Resolved", "Duplicate", False),
        ("CLOSED", "NEXTRELEASE", False),
        ("closed", "not_planned", False),
        ("A state of our own", "", False),
    ],
)
def test_fixed_in_is_a_fact_only_on_a_bug_closed_as_fixed(status, resolution, is_fixed):
    assert (closure_of(status, resolution) == Closure.FIXED) is is_fixed


@pytest.mark.parametrize(
    ("status", "resolution", "closure"),
    [
        ("Resolved", "Invalid", Closure.NO_BUG),
        ("CLOSED", "NOTABUG", Closure.NO_BUG),
        ("Closed", "Not A Problem", Closure.NO_BUG),
        ("Rejected", "", Closure.NO_BUG),
        ("Reopened", "Invalid", Closure.OPEN),
        ("Open", "Unresolved", Closure.OPEN),
        ("Resolved", "Cannot Reproduce", Closure.UNFIXED),
        ("Won't Fix", "", Closure.UNFIXED),
    ],
)
def test_how_a_bug_was_closed(status, resolution, closure):
    assert closure_of(status, resolution) == closure
