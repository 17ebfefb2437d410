"""What a CI job sends, and what it gets back."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from kb.limits import LOG_LIMIT, MEGABYTE
from kb.logs.pasted_text import LogTooLargeError
from kb.report.schema import Report

MOST_LOGS = 2000
Outcome = Literal["passed", "failed"]
# As GitHub Actions, GitLab CI, Jenkins and Prow spell them.
_OUTCOMES: dict[str, Outcome] = {
    **dict.fromkeys(("passed", "pass", "success", "succeeded"), "passed"),
    **dict.fromkeys(("failed", "fail", "failure", "unstable", "error", "timedout"), "failed"),
}


@dataclass(frozen=True)
class Log:
    """A whole log, or one failure of a test with its `output`. A flaky test passed when tried again."""

    text: str
    name: str = ""
    kind: Literal["log", "test", "flaky"] = "log"
    output: str = ""


@dataclass(frozen=True)
class StatedSetup:
    """What the job says that it ran. What it leaves empty is read from its logs."""

    product: str = ""
    version: str = ""
    platform: str = ""


@dataclass(frozen=True)
class Job:
    """One run of a job. Without an `outcome`, `kb.runs.outcomes` judges it by its logs."""

    name: str
    url: str = ""
    id: str = ""
    outcome: Outcome | None = None
    finished: datetime | None = None


@dataclass(frozen=True)
class RecordedRun:
    """`is_new` is false if it had been reported before."""

    id: int
    page: str
    outcome: Outcome
    is_new: bool


@dataclass(frozen=True)
class Reply:
    """One report for each log that came as text, in their order, or one for all the files."""

    reports: list[Report]
    run: RecordedRun | None = None


def read_outcome(word: str) -> Outcome:
    if not (outcome := _OUTCOMES.get(word.strip().lower())):
        raise ValueError("A run has either passed or failed. Leave out those that were cancelled.")
    return outcome


def check_size(logs: Collection[Log]) -> None:
    if len(logs) > MOST_LOGS:
        raise LogTooLargeError(f"There are over {MOST_LOGS:,} logs and failed tests. Send them in parts.")
    if sum(len(log.text) + len(log.output) for log in logs) > LOG_LIMIT:
        raise LogTooLargeError(f"The logs are over {LOG_LIMIT // MEGABYTE} MB together. Send them in parts.")
