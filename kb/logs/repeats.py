"""Counts an error that a log repeats, or sums up, as one failure."""

from array import array
from collections.abc import Callable

from kb.logs.failures import Failure
from kb.logs.ports import are_other_services
from kb.logs.roles import LineRole

MOST_HELD = 2000
_OCCURRENCES_HELD = 8
# A failure of fewer words is too general to be taken for another's summary.
_SHORTEST_SUMMED_UP = 4
# A word's id takes this many bytes.
_WORD_SIZE = 4
_LEADS = ("error", "fatal")
_MOST_COMPARED = 300


class DistinctFailures:
    """A log's failures, grouped by identity.

    Whether the job survived an error is learnt only later, so a few occurrences of each are held until the
    end.
    """

    def __init__(self) -> None:
        self._occurrences: dict[tuple[int, ...], list[Failure]] = {}
        self._counts: dict[tuple[int, ...], int] = {}
        self._overflow: set[int] = set()
        self._explained_tests: set[frozenset[int]] = set()

    @property
    def overflow(self) -> int:
        """How many distinct failures were dropped because MOST_HELD were held already."""
        return len(self._overflow)

    def add(self, failure: Failure) -> None:
        identity = failure.identity
        if failure.tests and failure.head.role != LineRole.TEST and len(self._explained_tests) < MOST_HELD:
            self._explained_tests.update(filter(None, failure.tests))
        if (
            identity not in self._occurrences
            and len(self._occurrences) >= MOST_HELD
            and not self._make_room()
        ):
            if failure.is_error and not failure.names_no_cause and len(self._overflow) < MOST_HELD * 500:
                self._overflow.add(hash(identity))
            return
        self._counts[identity] = self._counts.get(identity, 0) + 1
        occurrences = self._occurrences.setdefault(identity, [])
        occurrences[1:] = [each for each in occurrences[1:] if not _is_survived(each)][
            : _OCCURRENCES_HELD - 2
        ]
        occurrences.append(failure)

    def failures(self, set_aside_if_survived: Callable[[Failure], None]) -> list[Failure]:
        """Each distinct failure once, in the order of the log.

        The callback is first run on every occurrence.
        """
        chosen = []
        for identity, occurrences in self._occurrences.items():
            for occurrence in occurrences:
                set_aside_if_survived(occurrence)
            failure = min(
                occurrences,
                key=lambda each: (bool(each.set_aside), not each.is_error, not each.step.failed_at),
            )
            failure.repeats = self._counts[identity]
            failure.also_in = {each.step for each in occurrences if not each.set_aside} - {failure.step}
            failure.variants = tuple(each for each in occurrences if each is not failure)
            if not self._only_names_explained_test(failure):
                chosen.append(failure)
        return sorted(_without_summaries(chosen), key=lambda failure: failure.span)

    def _only_names_explained_test(self, failure: Failure) -> bool:
        """Whether the failure is just the name of a test whose error is known from another.

        Runners name a failed test as it runs, again with its error, and once more in their summary.
        """
        if not failure.tests or failure.head.role != LineRole.TEST:
            return False
        name = failure.tests[0]
        return bool(name) and any(name <= other or other <= name for other in self._explained_tests)

    def _make_room(self) -> bool:
        """Forgets errors that are known to be survived, so that they cannot crowd out the cause."""
        survived = (
            [key for key, occurrences in self._occurrences.items() if all(map(_is_survived, occurrences))]
            if not self._overflow or len(self._overflow) % MOST_HELD == 0
            else []
        )
        for key in survived:
            del self._occurrences[key], self._counts[key]
        return bool(survived)


def _is_survived(failure: Failure) -> bool:
    return bool(failure.set_aside or failure.step.passed)


def _without_summaries(failures: list[Failure]) -> list[Failure]:
    """Folds two failures into one where the wording of one holds the other's.

    The one with a trace is kept.
    """
    errors = [each for each in failures if each.is_error and each.cause_lines and not each.set_aside][
        :_MOST_COMPARED
    ]
    # As bytes, one run of words is found in another by a quick substring search.
    texts = {each: array("I", each.wording).tobytes() for each in errors}
    dropped = set()
    everything = b"".join(texts.values())
    for short in sorted(errors, key=lambda each: len(each.wording)):
        wording_bytes = texts[short][_WORD_SIZE * short.head.message.lower().startswith(_LEADS) :]
        if everything.count(wording_bytes) < 2:
            continue
        holders = (
            each
            for each in errors
            if each is not short and each not in dropped and wording_bytes in texts[each]
        )
        long = next((each for each in holders if _is_summary(short, each)), None)
        if long and short not in dropped:
            kept, other = (short, long) if short.frames and not long.frames else (long, short)
            kept.repeats = max(kept.repeats, other.repeats)
            kept.also_in |= {other.step, *other.also_in} - {kept.step}
            dropped.add(other)
    return [each for each in failures if each not in dropped]


def _is_summary(short: Failure, long: Failure) -> bool:
    if are_other_services(short.ports, long.ports) or (long.subjects and short.subjects - long.subjects):
        return False
    if short.frames and long.frames:
        return short.frames[0].words[:-1] in [frame.words[:-1] for frame in long.frames]
    return len(short.wording) >= _SHORTEST_SUMMED_UP
