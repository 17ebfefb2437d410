"""Fetches a project's issues from GitLab."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlsplit

from kb.batches import batched
from kb.sources.addresses import Site
from kb.sources.client import (
    TrackedState,
)
from kb.sources.entries import Entry
from kb.sources.fetch_errors import DeniedError, GoneError
from kb.sources.gitlab.issues import read_issue
from kb.sources.http import Http
from kb.sources.issue_client import PAGE_SIZE, IssueClient
from kb.sources.values import moment


class GitLabClient(IssueClient):
    filters = (
        *("state", "labels", "not[labels]", "milestone", "issue_type", "confidential", "search", "in"),
        *("author_username", "assignee_username", "created_after"),
    )
    number_field = "iid"

    def __init__(self, http: Http, query: str = "") -> None:
        address, parts = http.address, urlsplit(http.address)
        path = f"projects/{quote(parts.path.strip('/'), safe='')}"
        super().__init__(http, query, api=f"{parts.scheme}://{parts.netloc}/api/v4", project_path=path)
        self.site = Site.at(address, "gitlab")

    def changed_since(self, since: datetime) -> dict[str, str]:
        after = since.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        return {"order_by": "updated_at", "sort": "asc", "updated_after": after}

    def read(self, bug_id: str, document: Any = None) -> Iterable[Entry]:
        path = f"issues/{bug_id}"
        issue = document or self.http.get(f"{self.project_path}/{path}")
        notes = self._notes(path)
        issue |= {
            "notes": notes,
            "closed_by_merge_requests": self._closers(path) if issue["state"] == "closed" else [],
            "in_private_project": self.is_private(),
            # A project that was renamed stays under the name that the administrator gave.
            "web_url": self.site.page(f"-/issues/{bug_id}"),
        }
        return (report.but(has_all_comments=notes is not None) for report in read_issue(issue, self.site))

    def states(self, bug_ids: Sequence[str]) -> Iterator[TrackedState]:
        for some in batched(filter(str.isdigit, bug_ids), PAGE_SIZE):
            for issue in self.list_at("issues", {"iids[]": some, "state": "all"}):
                yield TrackedState(str(issue["iid"]), moment(issue["updated_at"]))

    def is_private(self) -> bool:
        return self._is_private

    def released(self, project: str) -> set[str]:
        parameters = {"state": "closed", "include_ancestors": "true"}
        return {each["title"].strip() for each in self.list_at("milestones", parameters)}

    @cached_property
    def _is_private(self) -> bool:
        """Whether the issues are hidden from visitors. Even a public project can keep them to its members."""
        try:
            project = self.http.get(self.project_path)
        except GoneError:
            return True
        # A visitor is told less about a project, but is shown only public ones.
        visibility = project.get("visibility", "private" if self.http.token else "public")
        return bool(visibility != "public" or project.get("issues_access_level") == "private")

    def _notes(self, issue_path: str) -> list[Any] | None:
        """The issue's notes, or None if they need a token, as they may even in a public project."""
        try:
            return self.list_at(f"{issue_path}/notes", {"sort": "asc"})
        except DeniedError:
            if self.http.token:
                raise
            return None

    def _closers(self, issue_path: str) -> list[Any]:
        """The merge requests that closed the issue. There are none for an account that may not read them."""
        with suppress(DeniedError):
            return self.list_at(f"{issue_path}/closed_by")
        return []
