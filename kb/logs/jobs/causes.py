"""Orders a log's failures by how likely each is to have ended the job."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import log1p

from kb.logs.failures import Failure
from kb.logs.jobs.last_words import LastWords
from kb.logs.jobs.steps import Step, Steps
from kb.logs.jobs.weights import BLAME
from kb.logs.lines import LogLine
from kb.logs.roles import LineRole

# An error this many lines from a step's last output counts as being at its end.
_NEAR = 10
_EXIT_STATUS = re.compile(r"exit (?:status|code):? ?\d++\W*+$")


def in_order_of_blame(
    failures: list[Failure], steps: Steps, last_words: Mapping[Step, LastWords], *, is_short_paste: bool
) -> list[Failure]:
    """The causes, then their consequences, then what the job survived.

    Where the text shows no job that ended, the first error is taken to be the cause.
    """
    by_step = defaultdict(list)
    for failure in failures:
        if failure.is_error and not failure.set_aside:
            by_step[failure.step].append(failure)
    explained = {
        step for each in failures if each.is_error and not each.names_no_cause for step in each.also_in
    }
    causes: list[Failure] = []
    for step in {*by_step, *steps.failed}:
        others = (each for other in by_step if other is not step for each in by_step[other])
        is_suspect = step.failed_at or (not steps.failed and all(each.names_no_cause for each in others))
        lacks_cause = bool(is_suspect) and step not in explained
        causes += _causes_of(
            step, by_step[step], last_words.get(step, LastWords([], [])), lacks_cause=lacks_cause
        )
    causes.sort(key=lambda failure: failure.span)
    if steps.system or (not is_short_paste and any(each.is_consequence for each in failures)):
        scores = [
            sum(BLAME[name] * value for name, value in each.items())
            for each in blame_features(causes, failures)
        ]
        causes = [
            failure for _, failure in sorted(zip(scores, causes, strict=True), key=lambda pair: -pair[0])
        ]
    rest = [each for each in failures if each not in causes]
    return causes + sorted(rest, key=lambda each: (bool(each.set_aside), not each.is_error))


def _causes_of(step: Step, failures: list[Failure], ending: LastWords, *, lacks_cause: bool) -> list[Failure]:
    """The failures that may have ended one step.

    The others are marked as consequences. A step that failed always has a cause: if no error explains it,
    then whatever it printed last is taken as a guess.
    """
    last_words = ending.lines
    wrappers = [each for each in failures if each.names_no_cause]
    causes = [each for each in failures if not each.names_no_cause]
    own = [each for each in causes if not step.is_in_clean_up(each.span[0])]
    # A complaint that is neither marked as an error nor near the end is a poor explanation.
    end = last_words[0].number - _NEAR if last_words else 0
    if any(each.head.is_marked or each.frames or each.span[1] >= end for each in own):
        causes = own
        if later := _output_after_survival(step, failures, own[-1], ending):
            causes.append(Failure(later, step, step.name, is_guess=True))
    elif lacks_cause and last_words and (step.failed_at or wrappers):
        causes.append(Failure(last_words, step, step.name, is_guess=True))
    elif lacks_cause and wrappers and not causes:
        wrappers[0].is_guess = True
        causes.append(wrappers[0])
    for failure in failures:
        failure.is_consequence = failure not in causes
    return causes


def _output_after_survival(
    step: Step, failures: list[Failure], last_error: Failure, ending: LastWords
) -> list[LogLine]:
    """What a step printed last, if it survived its last error and failed later without an error word.

    It did if another command ran before anything reported a failure, or if it went on for long.
    """
    if later := ending.of_later_command:
        error_end, number = last_error.span[1], later[0].number
        if error_end < number and not any(error_end < each.span[0] < number for each in failures):
            return later
    if not (step.failed_at and ending.lines and last_error.span[0] < step.output_ends_at):
        return []
    since = ending.lines[0].number - 2 * _NEAR
    return [] if any(since <= each.span[1] < step.output_ends_at for each in failures) else ending.lines


def blame_features(causes: Sequence[Failure], failures: Sequence[Failure]) -> list[dict[str, float]]:
    """The features that `BLAME` weighs, for each cause. The causes must be in the order of the log.

    Counts are taken as logarithms and divided, so that every feature stays near the range from 0 to 1.
    """
    ends: dict[Step, int] = {}
    for each in failures:
        if each.is_consequence and not each.step.is_in_clean_up(each.span[0]):
            ends[each.step] = max(each.span[0], ends.get(each.step, 0))
    seen: set[tuple[Step, int]] = set()
    features = []
    for place, failure in enumerate(causes):
        step, first, head = failure.step, failure.lines[0], failure.head
        end = step.failed_at or ends.get(step, step.last)
        kind = LineRole.TEST if first.role == LineRole.TEST else head.role
        gap = failure.span[0] - causes[place - 1].span[1] if place else failure.span[0]
        features.append(
            {
                "in_failed_step": bool(step.failed_at) * 1.0,
                "step_length": log1p(step.last - step.first) / 5,
                "after_the_end": (failure.span[0] > end) * 1.0,
                "distance_to_end": log1p(abs(end - failure.span[1])) / 5,
                "gap_above": log1p(max(gap, 0)) / 5,
                "first_of_its_kind": ((step, kind) not in seen) * 1.0,
                "failed_test": (first.role == LineRole.TEST) * 1.0,
                "only_last_words": failure.is_guess * 1.0,
                "only_a_name": (head.role == LineRole.TEST) * 1.0,
                "exception": (head.role == LineRole.EXCEPTION) * 1.0,
                "diagnostic": (head.role == LineRole.DIAGNOSTIC) * 1.0,
                "unmarked": (not head.is_marked) * 1.0,
                "ends_in_exit_status": bool(_EXIT_STATUS.search(head.message)) * 1.0,
                "place": log1p(place) / 3,
                "logged": bool(first.stamp) * 1.0,
                "length": log1p(min(len(failure.lines), 20)) / 3,
                "repeats": log1p(failure.repeats - 1) / 3,
            }
        )
        seen.add((step, kind))
    return features
