from hypothesis import given, settings
from hypothesis import strategies as st

from kb.versions import parse
from kb.versions.evidence import Evidence
from kb.versions.rules.any_version import judge
from kb.versions.spans import BRANCHES, RELEASES, SEVERAL_BRANCHES, spans_of
from kb.versions.verdict import KNOWN_ISSUE, Exposure, Status

ENDINGS = [
    *("", ".x", ".0", ".1", ".2", ".3", ".0-rc.1", ".0-rc.2", ".2-rc.1", ".1-vendor1", ".1-vendor2"),
    *(".1-1.el8", ".1-2.el8", ".2-1.el9", ".0-0.ci-2022-02-02-000000", ".2~rc1-1.el8", ".1-3+deb12u1"),
    *(".1+k3s1", ".1+k3s2", ".1+rke2r1", ".1+7"),
    *(f".0-0.nightly-2022-0{month}-01-000000" for month in (1, 2, 3)),
]
VERSIONS = [f"{major}.{minor}{end}" for major in (1, 2, 4) for minor in (0, 1, 2, 4) for end in ENDINGS]
VERSIONS += ["0.9.0", "1.6.0", "1.7.0", "1.7", "3.0.0"]
named = st.sampled_from([*VERSIONS[: 6 * len(ENDINGS)], "2.x", "trunk"])
lower, upper = (st.tuples(st.sampled_from([sign, f"{sign}="]), named).map("".join) for sign in "><")
ranges = lower | upper | st.tuples(lower, upper).map(",".join)
some = st.frozensets(named, max_size=3)
rare = st.just(frozenset()) | some
evidence = st.builds(
    Evidence,
    affects=some | st.frozensets(named | ranges, max_size=3),
    fixed_in=some,
    errata=rare,
    targets=rare,
    passed=rare,
    failed=rare,
    not_affected=rare | st.frozensets(ranges, max_size=1),
    solved_by_configuration=st.sampled_from([False] * 9 + [True]),
    is_open=st.booleans(),
    scheme=st.sampled_from(["", "openshift", "pep440"]),
)


def exposure_in(spans, lane, version):
    holding = [span for span in spans if span.lane == lane and span.start <= version.key < span.end]
    assert len(holding) <= 1
    assert all(span.branch in (version.branch.line.key, SEVERAL_BRANCHES) for span in holding)
    return holding[0].exposure if holding else Exposure.UNKNOWN


@settings(max_examples=60)
@given(evidence)
def test_spans_agree_with_the_verdict(record):
    spans = spans_of(record)
    lanes = {span.lane for span in spans}
    for text in VERSIONS:
        version, verdict = parse(text, record.scheme), judge(record, text)
        if not version.stream or version.stream in lanes:
            assert exposure_in(spans, version.stream, version) == verdict.exposure, text
        else:
            borrowed = exposure_in(spans, RELEASES, version.stand_in)
            assert (borrowed in KNOWN_ISSUE) == verdict.is_known_issue, text
        if version.is_line:
            first, last = version.branch.first_release.key, version.branch.last_release.key
            within = {
                span.exposure for span in spans if not span.lane and span.start <= last and span.end > first
            }
            assert bool(within.intersection(KNOWN_ISSUE)) == verdict.is_known_issue, text
        if verdict.is_known_issue:
            assert exposure_in(spans, BRANCHES, version.branch.line) in KNOWN_ISSUE, text


@given(evidence, st.sampled_from(VERSIONS))
def test_fixed_needs_a_shipped_or_verified_fix_that_is_no_later(record, text):
    verdict, asked = judge(record, text), parse(text, record.scheme)
    fixes = record.timeline.fixes
    if verdict.status == Status.FIXED:
        assert any(fix.key <= asked.key or asked.covers(fix) for fix in fixes)
        assert not any(
            each.version == asked and not asked.is_line for each in record.timeline.reports if each.by_test
        )
    if verdict.surely_fixed:
        assert any(fix.branch == asked.branch and fix.stream == asked.stream for fix in fixes)


@given(evidence, st.sampled_from(VERSIONS))
def test_not_affected_needs_a_statement(record, text):
    timeline = record.timeline
    if judge(record, text).status == Status.NOT_AFFECTED and not timeline.range_edges:
        assert any(
            cleared.covers(parse(text, record.scheme).stand_in) or cleared.covers(parse(text, record.scheme))
            for cleared in timeline.unaffected
        )


@given(evidence, st.sampled_from(VERSIONS))
def test_the_release_that_is_advised_is_itself_fixed(record, text):
    if (verdict := judge(record, text)).fix_is_ahead:
        advised = parse(verdict.fixed_in, record.scheme)
        assert judge(record, advised.release if advised.is_line else advised).status in (
            Status.FIXED,
            Status.NOT_AFFECTED,
        )


@given(evidence, st.text())
def test_any_text_gets_a_verdict_with_a_reason(record, text):
    assert judge(record, text).reason
