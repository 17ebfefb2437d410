"""Counts an error that a log repeats, or sums up, as one failure."""

from array import array
from collections.abc import Callable

from kb.logs.failures import Failure
from kb.logs.roles import Role

MOST_HELD = 2000
_PLACES_HELD = 8
_SHORTEST_SUMMED_UP = 4
_WORD_SIZE = 4
_LEADS = ("error", "fatal")
_MOST_COMPARED = 300


class DistinctFailures:
    """Whether the job survived an error is learnt later, so a few places of each are held until the end."""

    def __init__(self) -> None:
        self._places: dict[tuple[int, ...], list[Failure]] = {}
        self._counts: dict[tuple[int, ...], int] = {}
        self._overflow: set[int] = set()
        self._explained_tests: set[frozenset[int]] = set()

    @property
    def overflow(self) -> int:
        """How many more there were than are held."""
        return len(self._overflow)

    def add(self, failure: Failure) -> None:
        identity = failure.identity
        if failure.tests and failure.head.role != Role.TEST and len(self._explained_tests) < MOST_HELD:
            self._explained_tests.update(filter(None, failure.tests))
        if identity not in self._places and len(self._places) >= MOST_HELD and not self._make_room():
            if failure.is_error and not failure.names_no_cause and len(self._overflow) < MOST_HELD * 500:
                self._overflow.add(hash(identity))
            return
        self._counts[identity] = self._counts.get(identity, 0) + 1
        places = self._places.setdefault(identity, [])
        places[1:] = [each for each in places[1:] if not _is_survived(each)][: _PLACES_HELD - 2]
        places.append(failure)

    def failures(self, settle: Callable[[Failure], None]) -> list[Failure]:
        """Each one once, in the order of the log. `settle` says of each place whether the job survived it."""
        chosen = []
        for identity, places in self._places.items():
            for place in places:
                settle(place)
            failure = min(
                places, key=lambda each: (bool(each.set_aside), not each.is_error, not each.step.failed_at)
            )
            failure.repeats = self._counts[identity]
            failure.also_in = {each.step for each in places if not each.set_aside} - {failure.step}
            if not self._only_names_explained_test(failure):
                chosen.append(failure)
        return sorted(_without_summaries(chosen), key=lambda failure: failure.span)

    def _only_names_explained_test(self, failure: Failure) -> bool:
        """Runners name a failed test as it runs, again with its error, and once more in their summary."""
        if not failure.tests or failure.head.role != Role.TEST:
            return False
        name = failure.tests[0]
        return bool(name) and any(name <= other or other <= name for other in self._explained_tests)

    def _make_room(self) -> bool:
        """Forgets errors that are known to be survived, so that they cannot crowd out the cause."""
        survived = (
            [key for key, places in self._places.items() if all(map(_is_survived, places))]
            if not self._overflow or len(self._overflow) % MOST_HELD == 0
            else []
        )
        for key in survived:
            del self._places[key], self._counts[key]
        return bool(survived)


def _is_survived(failure: Failure) -> bool:
    return bool(failure.set_aside or failure.step.passed)


def _without_summaries(failures: list[Failure]) -> list[Failure]:
    """One failure sums up another if it holds all that the other says. The one with a trace is kept."""
    standing = [each for each in failures if each.is_error and each.said and not each.set_aside][
        :_MOST_COMPARED
    ]
    texts = {each: array("I", each.wording).tobytes() for each in standing}
    dropped = set()
    everything = b"".join(texts.values())
    for short in sorted(standing, key=lambda each: len(each.wording)):
        gist = texts[short][_WORD_SIZE * short.head.message.lower().startswith(_LEADS) :]
        if everything.count(gist) < 2:
            continue
        holders = (
            each for each in standing if each is not short and each not in dropped and gist in texts[each]
        )
        long = next((each for each in holders if _sums_up(short, each)), None)
        if long and short not in dropped:
            kept, other = (short, long) if short.frames and not long.frames else (long, short)
            kept.repeats = max(kept.repeats, other.repeats)
            kept.also_in |= {other.step, *other.also_in} - {kept.step}
            dropped.add(other)
    return [each for each in failures if each not in dropped]


def _sums_up(short: Failure, long: Failure) -> bool:
    if short.frames and long.frames:
        return short.frames[0].words[:-1] in [frame.words[:-1] for frame in long.frames]
    return len(short.wording) >= _SHORTEST_SUMMED_UP
