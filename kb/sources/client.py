"""What every tracker's client offers, and the paging that they share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Any, NamedTuple
from urllib.parse import parse_qs

from kb.sources.addresses import Site
from kb.sources.entries import Entry, SourceError, attempt
from kb.sources.fetch_errors import FetchError
from kb.sources.http import Http
from kb.sources.values import moment

BEGINNING = datetime(1970, 1, 2, tzinfo=UTC)
# A run spends about this many requests on asking whether the stored bugs are still to be seen.
MOST_RECHECK_REQUESTS = 200


class ChangeRow(NamedTuple):
    """One row of a tracker's list of what changed."""

    id: str
    time: datetime
    document: Any = None
    is_wanted: bool = True
    """False if it matters only when the base holds it, as a resolved bug does in a search for open ones."""


class TrackedState(NamedTuple):
    """A bug's state, as a tracker gives it for many at once. The bug is read again if the base differs."""

    id: str
    updated: datetime | None = None
    resolution: str | None = None


# Gives the page after a continuation (None for the first), and the next continuation (None at the end).
FetchPage = Callable[[datetime, Any], tuple[Sequence[ChangeRow], Any]]


class Client(ABC):
    """Follows one tracker. A sync asks for its `changes`, and then has each changed bug `read`."""

    lists_everything = False
    """Set this if the tracker's times are unreliable.

    `changes` then lists all, and what was read is noted.
    """
    rechecks = MOST_RECHECK_REQUESTS * 100
    """How many stored bugs a run may pass to `states`. This is for 100 bugs a request."""

    def __init__(self, http: Http, query: str = "") -> None:
        self.http = http
        self.query = query.strip()
        self.site = Site.at(http.address)

    def connect(self) -> None:  # noqa: B027
        """Called before a run, for a client that must ask the server who it is or check its query."""

    @abstractmethod
    def changes(self, since: datetime) -> Iterator[ChangeRow]:
        """What changed at `since` or later, oldest first."""

    @abstractmethod
    def read(self, bug_id: str, document: Any = None) -> Iterable[Entry]:
        """One bug with all its comments. `document` is what the list of changes already gave of it."""

    def entries(self, bug_id: str, document: Any = None) -> list[Entry]:
        return list(attempt(f"{self.site.name} {bug_id}", self.read, bug_id, document))

    def states(self, bug_ids: Sequence[str]) -> Iterable[TrackedState]:
        """The states of those of these bugs that the tracker still shows.

        Any other bug is then read by itself.
        """
        return map(TrackedState, bug_ids)

    def listed_states(self) -> Iterable[TrackedState]:
        """The states that the tracker's list gives cheaply, where `states` takes a request for each bug."""
        return ()

    def is_private(self) -> bool:
        """Whether the whole tracker is private. That can change with no bug's time of change showing it."""
        return False

    def project_of(self, bug_id: str) -> str:
        """The project whose versions a bug names, to pass to `released`."""
        return ""

    def released(self, project: str) -> set[str]:
        """The project's versions that have shipped.

        They are asked for since a release changes no bug's time.
        """
        return set()


def change_row(bug_id: object, time: object, document: Any = None, *, is_wanted: bool = True) -> ChangeRow:
    if not (changed := moment(time)):
        raise SourceError(f"{bug_id} has no time of its last change.")
    return ChangeRow(str(bug_id), changed, document, is_wanted)


def check_parameters(names: Iterable[str], known: Collection[str]) -> None:
    """Refuses an unknown parameter. Trackers ignore one, so a misspelt filter would import everything."""
    for name in names:
        if name not in known:
            guess = "".join(f" Did you mean {each}?" for each in get_close_matches(name, known, n=1))
            raise SourceError(f"The query has an unknown parameter, {name[:60]}.{guess}")


def parameters_of(query: str) -> dict[str, list[str]]:
    """The parameters of a query string, or of a whole address. Those without a value are left out."""
    text = re.sub(r"^[^?=]*\?", "", query).partition("#")[0]
    if bare := [part for part in text.split("&") if part and "=" not in part]:
        raise SourceError(f"Write the query as name=value&name=value. “{bare[0][:60]}” has no value.")
    return parse_qs(text)


def oldest_first(fetch: FetchPage, since: datetime) -> Iterator[ChangeRow]:
    """Pages through a list that is sorted by time of change, and that changes meanwhile.

    A bug that changes moves to the end and pulls the rest forward, so the next page would skip one.
    Hence each page is asked for by time. Only a run of equal times needs real paging, and then the run
    is read again until it gives nothing new.
    """
    seen: set[tuple[str, datetime]] = set()
    continuations: list[Any] = []
    found_new = False
    while True:
        changes, continuation = fetch(since, continuations[-1] if continuations else None)
        for each in changes:
            if each.time >= since and (each.id, each.time) not in seen:
                seen.add((each.id, each.time))
                found_new = True
                yield each
        # A search index may list a bug in its old place with its new time, so the last row is not trusted.
        reached = min((each.time for each in changes[-2:]), default=since)
        if continuation is not None and reached <= since:
            if continuation in continuations:
                raise FetchError("The tracker sent the same page twice, so its list has no end.")
            continuations.append(continuation)
            continue
        if not (continuations and found_new):
            if continuation is None:
                return
            since = reached
            seen = {pair for pair in seen if pair[1] >= since}
        continuations, found_new = [], False
