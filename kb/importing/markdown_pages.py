"""Recognises the problems of a Markdown page among the stored bugs, so that importing it again follows edits.

A problem's id starts as its page's name and its title. Both can change, and two pages can share a name,
so stored bugs are recognised by what they say.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import count

from rapidfuzz import fuzz

from kb.batches import batched
from kb.models import Bug
from kb.models.visibility import Viewer
from kb.records import Record
from kb.sources.entries import AllPagesRead, Entry, Knowledge, Page, Refusal
from kb.sources.files import FileStart
from kb.writing import records_of

_WITHDRAWN = "withdrawn"
_COMPARED_LENGTH = 3000
# How alike two texts must be, out of 100, for one to count as the other reworded.
_REWORDED_PROBLEM = 75
_REWORDED_PAGE = 55
# For each problem's place in its page, the stored bug that it is, and how alike they are.
_Pairs = dict[int, tuple[Record, float]]


def with_pages_as_records(
    entries: Iterable[Entry | FileStart], viewer: Viewer
) -> Iterator[Knowledge | Refusal | FileStart]:
    stored_pages = cache(lambda tracker: _StoredPages(tracker, viewer))
    for entry in entries:
        if isinstance(entry, Page):
            yield from stored_pages(entry.tracker).records_for(entry) if entry.problems else ()
        elif isinstance(entry, AllPagesRead):
            yield from stored_pages(entry.tracker).withdrawals()
        else:
            yield entry


class _StoredPages:
    """One tracker's bugs by their pages, as they were when the import began."""

    def __init__(self, tracker: str, viewer: Viewer) -> None:
        self._bug_ids: dict[str, list[int]] = defaultdict(list)
        self._namesakes: dict[str, set[str]] = defaultdict(set)
        self._titled: dict[str, set[str]] = defaultdict(set)
        self._taken: set[str] = set()
        # The tracker may have issues too. Unlike a page's problems, they have a time of creation.
        bugs = Bug.objects.visible_to(viewer).filter(tracker=tracker, created=None)
        for pk, bug_id, title in bugs.values_list("pk", "external_id", "title"):
            name = bug_id.partition("#")[0]
            self._bug_ids[name].append(pk)
            self._namesakes[name.partition("~")[0]].add(name)
            self._titled[title].add(name)

    def records_for(self, page: Page) -> list[Record]:
        name, held, pairs = self._earlier_version(page)
        self._taken.add(name)
        used = {record.id for record in held}
        records = []
        for place, problem in enumerate(page.problems):
            new_id = _free(name + problem.id.removeprefix(page.name), used)
            records.append(problem.but(id=pairs[place][0].id if place in pairs else new_id))
            used.add(records[-1].id)
        kept = {record.id for record in records}
        return [*records, *_withdrawn(each for each in held if each.id not in kept)]

    def withdrawals(self) -> Iterator[Record]:
        """The bugs of the pages that this import did not have."""
        for name in sorted(self._bug_ids.keys() - self._taken):
            yield from _withdrawn(self._problems(name))

    def _earlier_version(self, page: Page) -> tuple[str, list[Record], _Pairs]:
        """The stored page that shares half of its problems. One of another name must be nearly a copy."""
        namesakes = self._namesakes[page.name]
        others = {name for problem in page.problems for name in self._titled[problem.title]} - namesakes
        versions = []
        for name in sorted((namesakes | others) - self._taken):
            held = self._problems(name)
            pairs = _paired(page.problems, held)
            shared = sum(
                name in namesakes or _text_likeness(page.problems[place], record) >= _REWORDED_PROBLEM
                for place, (record, _) in pairs.items()
            )
            sizes = (len(page.problems), len(held))
            if 2 * shared >= (min(sizes) if name in namesakes else max(sizes) + 1):
                rank = name in namesakes, sum(likeness for _, likeness in pairs.values())
                versions.append((rank, (name, held, pairs)))
        if versions:
            return max(versions, key=lambda each: each[0])[1]
        return _free(page.name, namesakes | self._taken), [], {}

    def _problems(self, name: str) -> list[Record]:
        batches = (Bug.objects.filter(pk__in=some).order_by("pk") for some in batched(self._bug_ids[name]))
        return [record for bugs in batches for record in records_of(list(bugs))]


def _free(wanted: str, used: Collection[str]) -> str:
    numbered = (f"{wanted}~{number}" for number in count(2))
    return next(each for each in numbered if each not in used) if wanted in used else wanted


def _paired(problems: Sequence[Record], held: Sequence[Record]) -> _Pairs:
    least = _REWORDED_PAGE if len(problems) == len(held) == 1 else _REWORDED_PROBLEM
    by_title = defaultdict(list)
    for record in held:
        by_title[record.title].append(record)
    titles = {problem.title for problem in problems}
    # Only what was retitled has to be compared with everything.
    retitled = [record for record in held if record.title not in titles]
    scored = [
        (_likeness(problem, record), place, record)
        for place, problem in enumerate(problems)
        for record in by_title.get(problem.title) or retitled
    ]
    pairs: _Pairs = {}
    paired_ids = set()
    for score, place, record in sorted(scored, key=lambda each: -each[0]):
        if score >= least and place not in pairs and record.id not in paired_ids:
            pairs[place] = record, score
            paired_ids.add(record.id)
    return pairs


def _likeness(problem: Record, held: Record) -> float:
    """The same title and the same error each count as much as the same text."""
    errors = {symptom.text for symptom in problem.symptoms if not symptom.suggested}
    has_same_error = any(symptom.text in errors for symptom in held.symptoms)
    return _text_likeness(problem, held) + 100 * (problem.title == held.title) + 100 * has_same_error


def _text_likeness(problem: Record, held: Record) -> float:
    return fuzz.ratio(problem.body[:_COMPARED_LENGTH], held.body[:_COMPARED_LENGTH])


def _withdrawn(records: Iterable[Record]) -> Iterator[Record]:
    """People may have added to such a bug, so it stays. Its errors no longer make a paste known."""
    for record in (each for each in records if each.resolution != _WITHDRAWN):
        yield Record(
            id=record.id,
            tracker=record.tracker,
            title=record.title,
            status="closed",
            resolution=_WITHDRAWN,
            symptoms=tuple(symptom.but(suggested=True) for symptom in record.symptoms),
        )
