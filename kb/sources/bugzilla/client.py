"""Fetches from Bugzilla's REST API, upstream's or Red Hat's."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any

from kb.batches import batched
from kb.sources.bugzilla.rest import read_bug
from kb.sources.bugzilla.search import USUAL_NAMES, BugzillaSearch
from kb.sources.client import (
    BEGINNING,
    MOST_RECHECK_REQUESTS,
    ChangeRow,
    Client,
    TrackedState,
    change_row,
    check_parameters,
    oldest_first,
)
from kb.sources.entries import Entry
from kb.sources.fetch_errors import ServerError
from kb.sources.values import moment

_PAGE_SIZE = 100
# Red Hat gives anonymous callers no more than this many.
_SMALLEST_PAGE = 20
# This many ids fill half of the 8 KB that web servers allow an address.
_IDS_AT_ONCE = 400
_BARE = {"include_fields": "id,last_change_time,status,resolution,is_open", "extra_fields": None}


class BugzillaClient(Client):
    """Follows a search. The query is that of a search page's address: `product=Fedora&component=kernel`."""

    def connect(self) -> None:
        self.rechecks = MOST_RECHECK_REQUESTS * (
            _SMALLEST_PAGE if self._is_red_hat and not self.http.token else _IDS_AT_ONCE
        )
        if unusual := self._search.unusual_names:
            fields = self._get("rest/field/bug", {"include_fields": "name"})["fields"]
            check_parameters(unusual, {*USUAL_NAMES, *(field["name"].replace(".", "_") for field in fields)})

    def changes(self, since: datetime) -> Iterator[ChangeRow]:
        """The bugs changed since then. Later runs ask for every state, or a bug's closing would be missed."""
        parameters = self._search.parameters if since == BEGINNING else self._search.in_any_state
        return oldest_first(partial(self._page, parameters), since)

    def read(self, bug_id: str, document: Any = None) -> Iterable[Entry]:
        bug = document or self._get(f"rest/bug/{bug_id}")["bugs"][0]
        if "comments" not in bug:
            bug["comments"] = self._get(f"rest/bug/{bug_id}/comment")["bugs"][str(bug["id"])]["comments"]
        return read_bug({"groups": []} | bug, self.site)

    def states(self, bug_ids: Sequence[str]) -> Iterator[TrackedState]:
        for some in batched(bug_ids, _IDS_AT_ONCE):
            asked = set(some)
            while asked:
                search = {"id": ",".join(sorted(asked)), "limit": len(asked)}
                found = self._get("rest/bug", search | _BARE)["bugs"]
                states = [TrackedState(str(bug["id"]), moment(bug.get("last_change_time"))) for bug in found]
                yield from states
                # The limit is silently lowered, so the rest are asked for again unless the page was short.
                answered = asked.intersection(state.id for state in states)
                asked = asked - answered if len(answered) >= _SMALLEST_PAGE else set()

    def _page(
        self, search: dict[str, Any], since: datetime, offset: int | None
    ) -> tuple[list[ChangeRow], int | None]:
        parameters = search | {
            "last_change_time": f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
            "order": "changeddate,bug_id",
            "limit": _PAGE_SIZE,
            "offset": offset or 0,
        }
        try:
            found, is_whole = self._get("rest/bug", parameters), True
        except ServerError:  # One bug that the server cannot print fails its whole page.
            found, is_whole = self._get("rest/bug", parameters | _BARE), False
        # The limit is silently lowered, so a short page is not the last.
        after = (offset or 0) + len(found["bugs"])
        has_more = found["bugs"] and after < found.get("total_matches", after + 1)
        listed = [
            change_row(
                bug["id"],
                bug["last_change_time"],
                bug if is_whole else None,
                is_wanted=self._search.admits_state(bug),
            )
            for bug in found["bugs"]
        ]
        return listed, after if has_more else None

    @cached_property
    def _search(self) -> BugzillaSearch:
        return BugzillaSearch(self.query)

    def _get(self, path: str, parameters: dict[str, Any] | None = None) -> Any:
        return self.http.get(path, self._dialect | (parameters or {}))

    @cached_property
    def _dialect(self) -> dict[str, Any]:
        """Signs in the way that this server wants, and gives the parameters that it needs."""
        if self._is_red_hat:
            self.http.send_bearer_token()
        elif self.http.token:
            self.http.secret_parameters["Bugzilla_api_key"] = self.http.token
        return {"extra_fields": ["comments", "external_bugs"]} if self._is_red_hat else {}

    @cached_property
    def _is_red_hat(self) -> bool:
        return "rh" in str(self.http.get("rest/version")["version"])
