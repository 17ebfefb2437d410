"""Answers a job's logs, failed tests and files, without recording a run. Uploads come here too."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime

from kb.answers.files import read_files, read_sent_log
from kb.answers.full_report import report_of
from kb.files.bundle import Bundle
from kb.logs.pasted_text import EmptyLogError, UnreadableLogError
from kb.models.visibility import Viewer
from kb.report.jobs import Log, Reply, StatedSetup
from kb.report.schema import Report
from kb.runs.passing_runs import set_aside_harmless
from kb.search.base import Base
from kb.search.lookup import answer_output
from kb.search.matcher import Matcher
from kb.search.matches import Answer

_NO_LOG = "There is no log to look up: it is empty, or only pictures and programs."


def answer_logs(logs: Sequence[Log], stated: StatedSetup, viewer: Viewer, site: str = "") -> Reply:
    """Returns a reply with one report for each log."""
    matcher = Matcher(Base(viewer))
    return Reply(
        reports_of([matcher.answer([read_sent_log(log, matcher)]) for log in logs], stated, viewer, site)
    )


def answer_files(
    bundle: Bundle,
    viewer: Viewer,
    limit: int = 10,
    as_of: datetime | None = None,
    job: str = "",
    *,
    on_every_core: bool = False,
) -> Answer:
    """Returns one answer for all the files.

    Given the name of the `job`, it sets aside the errors that the job's passing runs print too.
    """
    matcher = Matcher(Base(viewer, as_of))
    read = read_files(bundle, matcher, on_every_core=on_every_core)
    if not read.files and len(read.unread) <= 1:
        reason = " ".join(
            filter(None, [f"{each.name}: " * bool(each.name) + each.reason for each in read.unread])
        )
        raise (UnreadableLogError(reason) if reason else EmptyLogError(" ".join([_NO_LOG, *read.notices])))
    set_aside_harmless(read.logs, job, viewer, has_failed=False)
    answer = read.answer(matcher, limit)
    is_one_log = read.files == len(read.logs) == 1 and not read.unread and not read.logs[0].test
    return answer_output(read.logs[0], answer, viewer, limit, as_of) if is_one_log else answer


def reports_of(answers: Sequence[Answer], stated: StatedSetup, viewer: Viewer, site: str) -> list[Report]:
    return [report_of(answer, viewer, site=site, **asdict(stated)) for answer in answers]
