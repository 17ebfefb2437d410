"""Follows a job from step to step, by its CI system's markers."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick

from kb.logs.jobs.systems import CUES, SYSTEMS, CiSystem, JobEvent, Marker

_FINDER = AhoCorasick(CUES)
_MARKERS_OF_CUE = [
    [(system, marker) for system in SYSTEMS for marker in system.markers if cue in marker.cues.split("|")]
    for cue in CUES
]
# An echo whose end is missing, as in a log that was cut, must not swallow the rest.
_LONGEST_ECHO = 1000
_LONGEST_NAME = 200


@dataclass(eq=False, slots=True)
class Step:
    """One step of a CI job, from line `first` to line `last`. A log without markers is a single step."""

    name: str = ""
    first: int = 1
    last: int = 0
    passed: bool = False
    failed_at: int = 0  # The last line that reports its failure.
    # The line from which the step only cleans up, or 0.
    clean_up_from: int = 0
    output_ends_at: int = 0  # The first line on which the system reports a failure or cleans up.
    reported_at: int = 0  # A system may say why the step failed only after it has cleaned up.

    def is_in_clean_up(self, number: int) -> bool:
        return 0 < self.clean_up_from < number != self.reported_at


class Steps:
    """The steps of one log so far, and the CI system that wrote it."""

    def __init__(self) -> None:
        self.system: CiSystem | None = None
        self.current = self._previous = Step()
        self.heading = ""
        self.failed: list[Step] = []
        self._all = [self.current]
        self.job_passed = self.is_unstable = False
        self._echo_ends = self._parallels = 0
        self._is_whole = False  # Whether the current step's start was seen. A log may be cut in mid-step.

    def is_echoed(self, number: int) -> bool:
        """Whether the line is part of a script that the CI system prints before it runs it."""
        return number < self._echo_ends

    def at(self, number: int) -> Step:
        return self._all[bisect_right(self._all, number, key=lambda step: step.first) - 1]

    def sign_of_survival(self, step: Step) -> str:
        """A sentence that says what shows that the job survived this step's errors, or "" if nothing does."""
        if step.passed and not self.is_unstable:
            return "Its step passed."
        return "The job passed." if self.job_passed and not self.failed else ""

    def read_markers(self, number: int, logged: str) -> None:
        """Applies the markers on one line, if it has any.

        A distinct marker also tells which system this is.
        """
        found = _FINDER.find_matches_as_indexes(logged[:2000].lower(), overlapping=True)
        candidates = [each for cue, _, _ in found for each in _MARKERS_OF_CUE[cue]]
        if not candidates:
            return
        if not (matches := _matches(self.system, candidates, logged)):
            marked = [
                each for each, marker in candidates if marker.distinct and marker.compiled.search(logged)
            ]
            distinct = (system for system in SYSTEMS if system in marked)
            if self.is_echoed(number) or not (system := next(distinct, None)):
                return
            self._recognise(system)
            matches = _matches(system, candidates, logged)
        for event, match in matches.items():
            if event in (JobEvent.ECHO_END, JobEvent.ECHOED_STEP) or not self.is_echoed(number):
                self._apply(event, number, match[1].strip()[:_LONGEST_NAME] if match.lastindex else "")

    def _recognise(self, system: CiSystem) -> None:
        if self.system and system.refines == self.system.name:
            # Only now is it known that this log reports failed steps, so the earlier ones have passed.
            for step in self._all[1:-1]:
                step.passed |= not step.failed_at
        else:
            self._parallels, self._is_whole = 0, False
        self.system = system

    def _apply(self, event: JobEvent, number: int, name: str) -> None:  # noqa: C901
        step = self.current
        match event:
            case JobEvent.STEP | JobEvent.ECHOED_STEP if self._parallels or step.clean_up_from:
                self.heading = name
            case JobEvent.STEP | JobEvent.ECHOED_STEP:
                self._begin(name, number)
            case JobEvent.SYSTEM:
                self._begin("", number)
            case JobEvent.HEADING:
                self.heading = name
            case JobEvent.PARALLEL | JobEvent.PARALLEL_END:
                self._parallels = max(self._parallels + (1 if event == JobEvent.PARALLEL else -1), 0)
            case JobEvent.CLEAN_UP:
                step.clean_up_from = step.clean_up_from or number
            case JobEvent.STEP_SKIPPED:
                self.current = step if step.failed_at else self._previous
                self._fail(self.current.last or number)
            case JobEvent.STEP_FAILED:
                self._fail(step.clean_up_from or number)
                step.reported_at = number
            case JobEvent.STEP_PASSED if not step.failed_at:
                step.passed = True
                self._begin("", number)
            case JobEvent.JOB_PASSED:
                self.job_passed = True
            case JobEvent.UNSTABLE:
                self.is_unstable = True
        if event in (JobEvent.ECHO, JobEvent.ECHOED_STEP, JobEvent.ECHO_END):
            self._echo_ends = number + _LONGEST_ECHO * (event != JobEvent.ECHO_END)

    def _begin(self, name: str, number: int) -> None:
        step = self._previous = self.current
        step.last = number
        if self._is_whole and self.system and self.system.reports_failed_steps:
            step.passed |= not (step.failed_at or step.clean_up_from)
        self._is_whole = True
        self.current, self.heading, self.job_passed = Step(name, number), "", False
        # Later code only asks whether a line's step passed, so passed steps in a row are merged to save
        # memory.
        if len(self._all) > 2 and self._all[-3].passed and self._all[-2].passed:
            del self._all[-2]
        self._all.append(self.current)

    def _fail(self, number: int) -> None:
        if not self.current.failed_at:
            self.failed.append(self.current)
        self.current.passed, self.current.failed_at, self.job_passed = False, number, False


def _matches(
    system: CiSystem | None, candidates: list[tuple[CiSystem, Marker]], logged: str
) -> dict[JobEvent, re.Match[str]]:
    own = (marker for each, marker in candidates if each is system)
    return {marker.event: match for marker in own if (match := marker.compiled.search(logged))}
