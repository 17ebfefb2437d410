"""Records a run: its failures, the known bugs in them, and its place in the day's count."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db import DEFAULT_DB_ALIAS, transaction
from django.utils import timezone

from kb.answers.files import ParsedFiles, read_files, read_sent_log
from kb.files.bundle import Bundle
from kb.logs.pasted_text import EmptyLogError
from kb.models import User
from kb.models.runs import Excerpt, Occurrence, Run, Sighting, Target
from kb.models.visibility import Operator, Viewer
from kb.report.jobs import Job, Log, RecordedRun, Reply, StatedSetup
from kb.report.schema import Report
from kb.runs import excerpts, regressions
from kb.runs.attribution import Attribution, AudienceAnswers, answer_both_audiences
from kb.runs.counts import count_run
from kb.runs.job_answers import reports_of
from kb.runs.outcomes import shows_failure
from kb.runs.passing_runs import set_aside_harmless
from kb.runs.targets import target_of
from kb.search.base import Base
from kb.search.index.counts import current_counts
from kb.search.matcher import Matcher
from kb.search.matches import Answer, AnsweredFailure, MatchVerdict
from kb.writing.purged import scrubber

MOST_FAILURES = 500
_CLOCK_ERROR = timedelta(minutes=15)
_EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)


class InvalidRunError(ValueError):
    pass


class FoundFailure(NamedTuple):
    """A failure of the run that is being recorded. It is `restricted` if only insiders' answer has it."""

    failure: AnsweredFailure
    source: str  # The name of the log or the test that it came from.
    attributions: list[Attribution]
    restricted: bool


def record(
    job: Job,
    sent: Sequence[Log] | Bundle,
    stated: StatedSetup,
    reporter: User | Operator,
    site: str = "",
    *,
    viewer: Viewer | None = None,
    on_every_core: bool = False,
) -> Reply:
    """Answers a job's logs and stores the run. A second report of a run adds only what the first lacked.

    If a file could not be read, the run is stored only if it failed, since nothing shows that it passed.
    The reply holds what the `viewer` may see. By default that is the reporter.
    """
    finished = _finished(job)
    generation = current_counts(DEFAULT_DB_ALIAS).generation
    matcher = Matcher(Base(Operator()))
    if isinstance(sent, Bundle):
        groups, names = [read_files(sent, matcher, on_every_core=on_every_core)], [""]
    else:
        groups, names = (
            [ParsedFiles([read_sent_log(log, matcher)]) for log in sent],
            [log.name for log in sent],
        )
    _require_valid(job, groups)
    logs = [log for group in groups for log in group.logs]
    set_aside_harmless(logs, job.name, AnonymousUser(), has_failed=job.outcome == "failed")
    answers = [answer_both_audiences(partial(_answer_for, group)) for group in groups]
    viewer = viewer or reporter
    reports = reports_of([each.answer_for(viewer) for each in answers], stated, viewer, site)
    found = _failures(names, answers)
    failed = (
        job.outcome == "failed"
        if job.outcome
        else any(shows_failure(group, each.public) for group, each in zip(groups, answers, strict=True))
    )
    if not failed and any(group.unread for group in groups):
        return Reply(reports)
    scrub = scrubber()
    run = Run(
        key=_key(job, stated, answers),
        name=scrub(job.name).strip()[:200],
        url=scrub(job.url)[:2000],
        target=_target(stated, reports),
        failed=failed,
        finished=finished,
        reporter=str(reporter)[:200] if isinstance(reporter, User) else "",
        ruled_out=sorted({pk for each in answers for pk in each.insider.ruled_out}) or None,
    )
    excerpt_ids = excerpts.store_excerpts([each.failure for each in found], finished.date(), scrub)
    with transaction.atomic():
        run, is_new = _save(run)
        _add_failures(run, found, excerpt_ids, scrub)
    # A bug that was added meanwhile may have been compared with every run but this one.
    if current_counts(DEFAULT_DB_ALIAS).generation != generation:
        excerpts.queue_rematch(Excerpt.objects.filter(pk__in=excerpt_ids.values()))
    page = (settings.SITE_URL or site.rstrip("/")) + run.get_absolute_url()
    return Reply(reports, RecordedRun(run.pk, page, "failed" if run.failed else "passed", is_new))


def _answer_for(group: ParsedFiles, viewer: Viewer) -> Answer:
    return group.answer(Matcher(Base(viewer)))


def _require_valid(job: Job, groups: Sequence[ParsedFiles]) -> None:
    has_files = any(group.files or group.unread for group in groups)
    if groups and not (has_files or job.outcome):
        raise EmptyLogError("There is no log, so give the run's outcome.")
    if not job.name.strip():
        raise InvalidRunError("Give the job's name.")
    if job.url and not (re.fullmatch(r"(?i)https?://\S.{0,1990}", job.url) and job.url.isprintable()):
        raise InvalidRunError(
            "The run's URL must start with http:// or https://, and be under 2,000 characters."
        )
    if not (job.url or job.id or job.finished or has_files):
        raise InvalidRunError("Give the run's URL or an id, or it cannot be told from the job's other runs.")


def _finished(job: Job) -> datetime:
    now = timezone.now()
    finished = job.finished or now
    finished = finished if finished.tzinfo else finished.replace(tzinfo=UTC)
    if not _EARLIEST <= finished <= now + _CLOCK_ERROR:
        raise InvalidRunError(
            "The run must have finished between 2000 and now. A time with no zone is in UTC."
        )
    return min(finished, now).astimezone(UTC)


def _key(job: Job, stated: StatedSetup, answers: Sequence[AudienceAnswers]) -> str:
    """Returns the digest by which a second report of the same run is recognised.

    It includes the version and platform, because the jobs of a matrix share their URL. A run with no URL or
    id is recognised by its time and its failures.
    """
    parts: list[object] = [job.name.strip(), job.url, job.id, stated.version, stated.platform.casefold()]
    if not (job.url or job.id):
        parts += [
            job.finished and job.finished.isoformat(),
            *(each.insider.setup_text for each in answers),
            *(
                (failure.fingerprint, failure.repeats)
                for each in answers
                for failure in each.insider.failures
            ),
        ]
    return blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def _target(stated: StatedSetup, reports: Sequence[Report]) -> Target:
    """Returns the run's build and platform.

    What the job did not state is read from its logs, if they agree.
    """
    builds = {(each.setup.product, each.setup.version) for each in reports if "version" in each.setup.read}
    platforms = {each.setup.platform for each in reports} - {""}
    product, build = builds.pop() if len(builds) == 1 else (stated.product, stated.version)
    platform = platforms.pop() if len(platforms) == 1 else stated.platform
    return target_of(product, build, platform, build_is_read=bool(build and not stated.version))


def _failures(names: Sequence[str], answers: Sequence[AudienceAnswers]) -> list[FoundFailure]:
    """Returns each distinct failure once, leaving out unknown failures that only follow from another.

    Where there are over `MOST_FAILURES`, the known ones are kept first.
    """
    found: dict[str, FoundFailure] = {}
    pairs = zip(names, answers, strict=True)
    for name, both in sorted(
        pairs, key=lambda pair: all(each.set_aside for each in pair[1].insider.failures)
    ):
        for answer in (both.public, both.insider):
            for failure in answer.failures:
                counts = failure.verdict == MatchVerdict.KNOWN or not failure.is_consequence
                if counts and failure.fingerprint not in found:
                    attributions = both.attributions(failure.fingerprint)
                    found[failure.fingerprint] = FoundFailure(
                        failure,
                        failure.test or failure.file or name,
                        attributions,
                        answer is not both.public,
                    )
    return sorted(
        found.values(), key=lambda each: (not each.attributions, not each.failure.needs_explanation)
    )[:MOST_FAILURES]


def _save(report: Run) -> tuple[Run, bool]:
    """Stores a new run, or merges a second report into the first. Returns the run, and whether it is new."""
    fields = ("name", "url", "target", "failed", "finished", "reporter", "ruled_out")
    defaults = {name: getattr(report, name) for name in fields}
    run, is_new = Run.objects.select_for_update().get_or_create(key=report.key, defaults=defaults)
    if is_new:
        count_run(run, runs=1, failed=run.failed)
        return run, True
    if report.failed and not run.failed:
        run.occurrences.update(harmless=False)
        run.sightings.update(harmless=False, run_failed=True)
        count_run(run, runs=0, failed=1)
    run.failed |= report.failed
    run.ruled_out = sorted({*(run.ruled_out or ()), *(report.ruled_out or ())}) or None
    run.save(update_fields=["failed", "ruled_out"])
    return run, False


def _add_failures(
    run: Run, found: Sequence[FoundFailure], excerpt_ids: dict[str, int], scrub: Callable[[str], str]
) -> None:
    occurrences, sightings = [], []
    for failure, source, attributions, restricted in found:
        occurrence = Occurrence(
            run=run,
            excerpt_id=excerpt_ids[failure.fingerprint],
            day=run.finished.date(),
            source=scrub(source)[:300],
            harmless=(not run.failed or bool(failure.set_aside)) and not failure.is_flaky,
            restricted=restricted,
        )
        occurrences.append(occurrence)
        sightings += [each.sighting(occurrence) for each in attributions]
    Occurrence.objects.bulk_create(occurrences, ignore_conflicts=True)
    if Sighting.objects.bulk_create(sightings, ignore_conflicts=True):
        regressions.review_sightings(run.sightings.all())
