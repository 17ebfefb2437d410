"""Fetches a repository's issues from GitHub or GitHub Enterprise."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlsplit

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
from kb.sources.fetch_errors import DeniedError, GoneError, ServerError
from kb.sources.github.issues import read_issue
from kb.sources.http import Http
from kb.sources.values import moment

_PAGE_SIZE = 100
_FILTERS = ("state", "labels", "milestone", "assignee", "creator", "mentioned", "type")
# Each takes a request of its own, and a visitor has only 60 an hour.
_RECHECKS, _VISITORS_RECHECKS = 200, 5
# The REST API says that an issue was closed as a duplicate, but not of which.
_ORIGINAL = """query($id: ID!) {
  node(id: $id) { ... on Issue { duplicateOf { url repository { isPrivate } } } }
}"""


def api_address(repository: str) -> str:
    """GitHub's own clouds have their API on another host, and an Enterprise Server has it under a path."""
    parts = urlsplit(repository)
    host = parts.netloc.lower().removeprefix("www.")
    is_cloud = host == "github.com" or host.endswith(".ghe.com")
    return f"https://api.{host}" if is_cloud else f"{parts.scheme}://{parts.netloc}/api/v3"


class GitHubClient(Client):
    """The address is the repository's. The query holds the API's filters: `labels=bug`."""

    def __init__(self, http: Http, query: str = "") -> None:
        super().__init__(http, query)
        self.site = Site.at(http.address, "github")
        self.rechecks = _RECHECKS if http.token else _VISITORS_RECHECKS
        self._path = f"repos{urlsplit(http.address).path}"
        http.address = api_address(http.address)
        http.headers |= {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if http.token:
            http.headers["Authorization"] = f"Bearer {http.token}"

    def connect(self) -> None:
        check_parameters(parameters_of(self.query), (*_FILTERS, "sort", "direction", "since", "per_page"))

    def changes(self, since: datetime) -> Iterator[ChangeRow]:
        """An issue drops out of a list of open ones when it is closed, so later runs ask for every state."""
        filters: dict[str, Any] = parameters_of(self.query)
        state = filters.get("state", ["all"])[0]
        filters["state"] = state if since == BEGINNING else "all"
        return oldest_first(partial(self._page, filters, state), since)

    def read(self, bug_id: str, document: Any = None) -> Iterable[Entry]:
        path = f"{self._path}/issues/{bug_id}"
        issue = document or self._issue(bug_id)
        if "pull_request" in issue:
            return ()
        issue["comments"] = self._all(f"{path}/comments") if issue.get("comments") else []
        reason = (issue.get("state_reason") or "completed") if issue["state"] == "closed" else ""
        issue["timeline"] = self._all(f"{path}/timeline") if reason == "completed" else []
        issue["duplicateOf"] = self._original(issue) if reason == "duplicate" else None
        # A repository that was renamed stays under the name that the administrator gave.
        issue |= {"repository": self._repository, "html_url": self.site.page(f"issues/{bug_id}")}
        return (report.but(has_all_comments=True) for report in read_issue(issue, self.site))

    def states(self, bug_ids: Sequence[str]) -> Iterator[TrackedState]:
        for bug_id in bug_ids:
            with suppress(DeniedError, ServerError):
                yield TrackedState(bug_id, moment(self._issue(bug_id)["updated_at"]))

    def is_private(self) -> bool:
        """A repository that turns private answers a stranger as one that does not exist."""
        try:
            return bool(self._repository["private"])
        except GoneError:
            return True

    def released(self, project: str) -> set[str]:
        return {each["title"].strip() for each in self._all(f"{self._path}/milestones", state="closed")}

    def _issue(self, bug_id: str) -> Any:
        """A redirect follows both a renamed repository and a transferred issue, which is no longer ours."""
        issue = self.http.get(f"{self._path}/issues/{bug_id}")
        ours = self._repository.get("url")
        if str(issue["number"]) != bug_id or issue.get("repository_url", ours) != ours:
            raise GoneError(f"Issue {bug_id} was moved to another repository.")
        return issue

    def _original(self, issue: dict[str, Any]) -> Any:
        """GraphQL needs a token, and an older server lacks the field. Then only a comment can name it."""
        if self.http.token:
            with suppress(DeniedError, LookupError, TypeError):
                address = f"{self.http.address.removesuffix('/v3')}/graphql"
                question = {"query": _ORIGINAL, "variables": {"id": issue["node_id"]}}
                original = self.http.reply(address, question=question).data["data"]["node"]["duplicateOf"]
                # As with the issue itself, the repository keeps the name that the administrator gave.
                current = f"{self._repository.get('html_url')}/"
                return original | {"url": original["url"].replace(current, f"{self.site.address}/")}
        return None

    def _page(
        self, filters: dict[str, Any], state: str, since: datetime, url: str | None
    ) -> tuple[list[ChangeRow], str | None]:
        parameters = filters | {
            "sort": "updated",
            "direction": "asc",
            "since": f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
            "per_page": _PAGE_SIZE,
        }
        issues, next_url = (
            self.http.reply(url) if url else self.http.reply(f"{self._path}/issues", parameters)
        )
        listed = [
            change_row(
                issue["number"], issue["updated_at"], issue, is_wanted=state in ("all", issue["state"])
            )
            for issue in issues
        ]
        return listed, next_url

    def _all(self, path: str, **parameters: str) -> list[Any]:
        return list(self.http.every_item(path, parameters | {"per_page": str(_PAGE_SIZE)}))

    @cached_property
    def _repository(self) -> Any:
        return self.http.get(self._path)
