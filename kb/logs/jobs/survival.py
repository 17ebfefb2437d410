"""Notices the errors that a passing test printed, and those that a retry overcame."""

import re

from kb.logs.failures import Failure
from kb.logs.lines import LogLine
from kb.logs.roles import LineRole

TEST_PASSED = "The test that printed it passed."
TEST_PASSED_ON_RETRY = "The test passed when it was run again."
RETRY_WORKED = "It was tried again, and that worked."

RETRY_CUES = ("retry", "trying again", "will try again")
_RETRY = re.compile(r"(?i)\bretrying\b|\bwill retry\b|\b(?:trying|will try) again\b|\bretry (?:in|#?\d)")
_SUCCESS = re.compile(
    r"(?i)(?<!not )\b(?:succeeded|success(?:ful(?:ly)?)?|connected|established|downloaded)\b"
)
_RETRY_WITHIN = 3
_SUCCESS_WITHIN = 10
_MOST_WAITING = 1000


class Survival:
    """Sets aside the failures that later lines show to be harmless.

    An error between two results of tests was printed by a passing test if neither result is a failure.
    """

    def __init__(self) -> None:
        self._is_testing = False
        self._since_result: list[Failure] = []
        self._in_step: list[Failure] = []
        self._retried: list[Failure] = []
        self._retried_at = 0

    @property
    def awaits_result(self) -> bool:
        return bool(self._since_result)

    def awaits_success(self, number: int) -> bool:
        return bool(self._retried) and number <= self._retried_at + _SUCCESS_WITHIN

    def begin_step(self) -> None:
        self._is_testing, self._since_result, self._in_step = False, [], []

    def note_failure(self, failure: Failure) -> None:
        if len(self._in_step) > _MOST_WAITING:
            del self._in_step[0], self._since_result[:-_MOST_WAITING]
        self._in_step.append(failure)
        if failure.lines[0].role == LineRole.TEST or failure.names_no_cause:
            self._is_testing, self._since_result = False, []
        elif self._is_testing:
            self._since_result.append(failure)
        if _tells_of_retry(failure.lines[0]) or _tells_of_retry(failure.lines[-1]):
            self._retry(failure, failure.span[1])
        elif not failure.names_no_cause:
            self._retried = [each for each in self._retried if each.identity == failure.identity]
            self._retried_at = 0

    def note_line(self, line: LogLine) -> None:
        """Takes in a line that is part of no failure, and may show that a test passed or a retry worked."""
        if line.role == LineRole.PASSED:
            _set_aside(self._since_result, TEST_PASSED)
        elif line.role == LineRole.PASSED_ON_RETRY:
            _set_aside(self._in_step, RETRY_WORKED)
        if line.role in (LineRole.PASSED, LineRole.TEST_START):
            self._is_testing, self._since_result = (
                True,
                self._since_result * (line.role == LineRole.TEST_START),
            )
        elif (
            self._in_step
            and line.number - self._in_step[-1].span[1] <= _RETRY_WITHIN
            and _tells_of_retry(line)
        ):
            self._retry(self._in_step[-1], line.number)
        elif self.awaits_success(line.number) and _SUCCESS.search(line.message):
            _set_aside(self._retried, RETRY_WORKED)
            self._retried = []

    def _retry(self, failure: Failure, number: int) -> None:
        self._retried = [*self._retried[-_MOST_WAITING:], failure]
        self._retried_at = number


def _tells_of_retry(line: LogLine) -> bool:
    return "try" in line.message.lower() and bool(_RETRY.search(line.message))


def _set_aside(failures: list[Failure], reason: str) -> None:
    for failure in failures:
        failure.set_aside = failure.set_aside or reason
