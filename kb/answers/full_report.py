"""Turns the matcher's answer into the report that every entrance shows."""

from django.conf import settings
from django.template.defaultfilters import pluralize

from kb.answers.clipping import EXCERPT_LENGTH, MOST_MATCHED_LINES, clipped, clipped_line
from kb.answers.details import details_of, summary_of
from kb.answers.upgrades import with_upgrades
from kb.answers.version_advice import Assessment, VersionAdvice, assess
from kb.answers.word_results import with_results
from kb.linked_pages import bug_path
from kb.models import Bug
from kb.models.visibility import Viewer
from kb.report import schema
from kb.search.matches import Answer, AnsweredFailure, Confidence, Match, MatchVerdict
from kb.search.words.word_matches import WordsAnswer

_SUMMARIES = {
    MatchVerdict.KNOWN: "This is a known bug",
    MatchVerdict.SIMILAR: "Similar to what is on record, but not a known bug",
    MatchVerdict.NONE: "No known bug matches",
}


def report_of(
    answer: Answer,
    viewer: Viewer,
    *,
    product: str = "",
    version: str = "",
    platform: str = "",
    site: str = "",
) -> schema.Report:
    """Returns the report of an answer, with what this viewer may know of its bugs.

    `product`, `version` and `platform` are what the person says they run. `site` is the address that links
    start with, unless KB_URL is set.
    """
    site = settings.SITE_URL or site.rstrip("/")
    assessment = assess(answer, viewer, product=product, version=version, platform=platform)
    reporter = _Reporter(answer, assessment, viewer, site)
    setup = assessment.setup
    report = schema.Report(
        verdict=answer.verdict.value,
        summary=_summary(answer) + _scope(answer),
        unread=answer.unread,
        notices=answer.notices,
        matches=[reporter.match(match) for match in answer.matches],
        failures=[reporter.failure(failure) for failure in answer.failures],
        unexplained=answer.unexplained,
        omitted_failures=answer.omitted_failures,
        is_lookup=answer.is_lookup,
        possible_regression=assessment.possible_regression,
        setup=schema.SetupReport(
            setup.product, setup.version, setup.platform, sorted(setup.read), list(setup.candidates)
        ),
    )
    report = with_upgrades(report, assessment, site)
    return with_results(report, answer) if isinstance(answer, WordsAnswer) else report


def _summary(answer: Answer) -> str:
    known = sum(failure.is_known and not failure.set_aside for failure in answer.failures)
    if (total := known + answer.unexplained) > 1:
        return f"{known:,} of {total:,} failures known"
    if not answer.failures and answer.verdict == MatchVerdict.NONE:
        return "No failure found" + " in this text" * (answer.files == 1)
    if answer.failures and all(failure.set_aside for failure in answer.failures):
        return "The job survived every error in this log"
    return _SUMMARIES[answer.verdict]


def _scope(answer: Answer) -> str:
    """Returns the end of the summary, such as "; 3 files read; 1 flaky test"."""
    flaky = sum(1 + len(each.other_tests) for each in answer.failures if each.is_flaky)
    parts = [
        f"{answer.files:,} files read" * (answer.files > 1),
        f"{flaky:,} flaky test{pluralize(flaky)}" * bool(flaky),
        f"{len(answer.unread):,} file{pluralize(len(answer.unread))} could not be read" * bool(answer.unread),
    ]
    return "".join(f"; {part}" for part in parts if part)


class _Reporter:
    """Describes each bug once, however many failures share it."""

    def __init__(self, answer: Answer, assessment: Assessment, viewer: Viewer, site: str) -> None:
        self._assessment = assessment
        matches = answer.every_match
        details = details_of({match.bug for match in matches if match.confidence != Confidence.WEAK}, viewer)
        bugs = {match.bug.pk: match.bug for match in matches}
        self._bugs = {pk: summary_of(bug, site + bug_path(pk), details.get(pk)) for pk, bug in bugs.items()}

    def failure(self, failure: AnsweredFailure) -> schema.FailureReport:
        return schema.FailureReport(
            verdict=failure.verdict.value,
            lines=failure.lines,
            headline=clipped(failure.headline),
            excerpt=clipped(failure.excerpt, EXCERPT_LENGTH),
            fingerprint=failure.fingerprint,
            repeats=failure.repeats,
            is_consequence=failure.is_consequence,
            needs_more_log=failure.needs_more_log,
            matches=[self.match(match) for match in failure.matches],
            set_aside=failure.set_aside,
            step=failure.step,
            file=failure.file,
            other_files=failure.other_files,
            test=failure.test or None,
            other_tests=failure.other_tests,
            flaky=failure.is_flaky,
            shared_by_several=failure.shared_by_several,
        )

    def match(self, match: Match) -> schema.MatchReport:
        checked = self._assessment.of(match)
        return schema.MatchReport(
            confidence=match.confidence.value,
            score=round(float(match.score), 4),
            bug=self._bugs[match.bug.pk],
            lines=[clipped_line(*line) for line in match.lines[:MOST_MATCHED_LINES]],
            differences=[schema.Contrast(*map(clipped, difference)) for difference in match.differences],
            by_signature=match.by_signature,
            through_duplicate=match.through_duplicate.external_id if match.through_duplicate else None,
            version_verdict=self._version_verdict(match.bug, checked),
            possible_regression=checked.possible_regression,
            advice=checked.advice,
            platform_note=checked.platform_note,
            probability=round(match.probability, 3),
            explanation=match.explanation,
            dismissed=match.is_dismissed,
        )

    def _version_verdict(self, bug: Bug, checked: VersionAdvice) -> schema.VersionVerdict | None:
        if not (verdict := checked.verdict):
            return None
        setup = self._assessment.setup
        return schema.VersionVerdict(
            version=setup.version_of(bug.product) or setup.version,
            status=str(verdict.status),
            inferred=verdict.inferred,
            reason=verdict.reason,
            fixed_in=verdict.fixed_in,
            label=verdict.label,
        )
