"""Divides a report's failures into those to act on and those that are shown only on request."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from kb.report.schema import FailureReport, Report


class GroupedFailures(NamedTuple):
    """A report's failures in three lists, each with the likeliest cause first.

    `standing` are those to act on.
    """

    standing: list[FailureReport]
    consequences: list[FailureReport]
    set_aside: list[FailureReport]


def by_importance(report: Report) -> GroupedFailures:
    failures = GroupedFailures([], [], [])
    for failure in _tests_joined(report.failures):
        if failure.set_aside:
            failures.set_aside.append(failure)
        elif failure.is_consequence and failure.verdict != "known":
            failures.consequences.append(failure)
        else:
            failures.standing.append(failure)
    # Where the log shows no cause, what followed from it is all there is to go by.
    return failures if failures.standing else GroupedFailures(failures.consequences, [], failures.set_aside)


def _tests_joined(failures: Sequence[FailureReport]) -> Iterator[FailureReport]:
    """Yields the failures, joining the tests that fail with the same headline and the same answer."""
    alike: dict[object, list[FailureReport]] = {}
    for each in failures:
        answer = (each.headline, each.set_aside, each.verdict, *(match.bug.id for match in each.leading))
        alike.setdefault(answer if each.test else id(each), []).append(each)
    for first, *others in alike.values():
        tests = [test for each in others for test in (each.test or "", *each.other_tests)]
        yield replace(first, other_tests=[*first.other_tests, *tests]) if others else first


def foremost(failures: Sequence[FailureReport], most: int) -> tuple[list[FailureReport], list[FailureReport]]:
    """Divides a long list into the `most` failures to show at once and the rest, each in the list's order.

    Half of the places go to the likeliest causes. For the other half, known failures come first.
    """
    places = sorted(range(len(failures)), key=lambda at: at >= most // 2 and failures[at].verdict != "known")
    shown, rest = sorted(places[:most]), sorted(places[most:])
    return [failures[at] for at in shown], [failures[at] for at in rest]
