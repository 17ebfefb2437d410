"""Fetches a project's issues from GitLab."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote, urlsplit

from kb.batches import batched
from kb.sources.addresses import Site
from kb.sources.client import (
    BEGINNING,
    ChangeRow,
    Client,
    TrackedState,
    change_row,
    check_parameters,
    oldest_first,
    parameters_of,
)
from kb.sources.entries import Entry
from kb.sources.fetch_errors import DeniedError, GoneError
from kb.sources.gitlab.issues import read_issue
from kb.sources.http import Http
from kb.sources.values import moment

_PAGE_SIZE = 100
_FILTERS = (
    *("state", "labels", "not[labels]", "milestone", "issue_type", "confidential", "search", "in"),
    *("author_username", "assignee_username", "created_after"),
)


class GitLabClient(Client):
    """The address is the project's. The query holds the API's filters: `labels=bug`."""

    def __init__(self, http: Http, query: str = "") -> None:
        super().__init__(http, query)
        self.site = Site.at(http.address, "gitlab")
        parts = urlsplit(http.address)
        self._path = f"projects/{quote(parts.path.strip('/'), safe='')}"
        http.address = f"{parts.scheme}://{parts.netloc}/api/v4"
        if http.token:
            http.headers["Authorization"] = f"Bearer {http.token}"

    def connect(self) -> None:
        check_parameters(parameters_of(self.query), _FILTERS)

    def changes(self, since: datetime) -> Iterator[ChangeRow]:
        """An issue drops out of a list of open ones when it is closed, so later runs ask for every state."""
        filters: dict[str, Any] = parameters_of(self.query)
        state = filters.get("state", ["all"])[0]
        filters["state"] = state if since == BEGINNING else "all"
        return oldest_first(partial(self._page, filters, state), since)

    def read(self, bug_id: str, document: Any = None) -> Iterable[Entry]:
        path = f"{self._path}/issues/{bug_id}"
        issue = document or self.http.get(path)
        notes = self._notes(path)
        issue |= {
            "notes": notes,
            "closed_by_merge_requests": self._closers(path) if issue["state"] == "closed" else [],
            "confidential": issue.get("confidential") or self.is_private(),
            # A project that was renamed stays under the name that the administrator gave.
            "web_url": self.site.page(f"-/issues/{bug_id}"),
        }
        return (report.but(has_all_comments=notes is not None) for report in read_issue(issue, self.site))

    def states(self, bug_ids: Sequence[str]) -> Iterator[TrackedState]:
        for some in batched(filter(str.isdigit, bug_ids), _PAGE_SIZE):
            for issue in self._all(f"{self._path}/issues", {"iids[]": some, "state": "all"}):
                yield TrackedState(str(issue["iid"]), moment(issue["updated_at"]))

    def is_private(self) -> bool:
        return self._is_private

    def released(self, project: str) -> set[str]:
        parameters = {"state": "closed", "include_ancestors": "true"}
        return {each["title"].strip() for each in self._all(f"{self._path}/milestones", parameters)}

    @cached_property
    def _is_private(self) -> bool:
        """An internal project is for those who sign in, and a public one can keep its issues to members."""
        try:
            project = self.http.get(self._path)
        except GoneError:
            return True
        # A visitor is told less about a project, but is shown only public ones.
        visibility = project.get("visibility", "private" if self.http.token else "public")
        return bool(visibility != "public" or project.get("issues_access_level") == "private")

    def _notes(self, issue_path: str) -> list[Any] | None:
        """Even a public project may show its notes only to those who have a token."""
        try:
            return self._all(f"{issue_path}/notes", {"sort": "asc"})
        except DeniedError:
            if self.http.token:
                raise
            return None

    def _closers(self, issue_path: str) -> list[Any]:
        """The account may be allowed to read issues but not merge requests."""
        with suppress(DeniedError):
            return self._all(f"{issue_path}/closed_by", {})
        return []

    def _page(
        self, filters: dict[str, Any], state: str, since: datetime, url: str | None
    ) -> tuple[list[ChangeRow], str | None]:
        parameters = filters | {
            "order_by": "updated_at",
            "sort": "asc",
            "updated_after": since.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "per_page": _PAGE_SIZE,
        }
        issues, next_url = (
            self.http.reply(url) if url else self.http.reply(f"{self._path}/issues", parameters)
        )
        rows = [
            change_row(issue["iid"], issue["updated_at"], issue, is_wanted=state in ("all", issue["state"]))
            for issue in issues
        ]
        return rows, next_url

    def _all(self, path: str, parameters: dict[str, Any]) -> list[Any]:
        return list(self.http.every_item(path, parameters | {"per_page": _PAGE_SIZE}))
