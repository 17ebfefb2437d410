"""Fetches a repository's issues from GitHub or GitHub Enterprise."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from kb.sources.addresses import Site
from kb.sources.client import BEGINNING, MOST_RECHECK_REQUESTS, TrackedState, parameters_of
from kb.sources.entries import Entry
from kb.sources.fetch_errors import DeniedError, GoneError, ServerError
from kb.sources.github.issues import read_issue
from kb.sources.http import Http
from kb.sources.issue_client import PAGE_SIZE, IssueClient
from kb.sources.values import moment

# A run takes this many requests for pages of issues, and as many for single ones. A visitor has 60 an hour.
_RECHECKS, _VISITORS_RECHECKS = MOST_RECHECK_REQUESTS // 2, 5
# The REST API says that an issue was closed as a duplicate, but not of which.
_ORIGINAL = """query($id: ID!) {
  node(id: $id) { ... on Issue { duplicateOf { url repository { isPrivate } } } }
}"""


def api_address(repository: str) -> str:
    """The API's address for a repository: another host on GitHub's clouds, or a path on Enterprise Server."""
    parts = urlsplit(repository)
    host = parts.netloc.lower().removeprefix("www.")
    is_cloud = host == "github.com" or host.endswith(".ghe.com")
    return f"https://api.{host}" if is_cloud else f"{parts.scheme}://{parts.netloc}/api/v3"


class GitHubClient(IssueClient):
    filters = (
        *("state", "labels", "milestone", "assignee", "creator", "mentioned", "type"),
        *("sort", "direction", "since", "per_page"),
    )
    number_field = "number"

    def __init__(self, http: Http, query: str = "") -> None:
        address = http.address
        super().__init__(http, query, api=api_address(address), project_path=f"repos{urlsplit(address).path}")
        self.site = Site.at(address, "github")
        self.rechecks = _RECHECKS if http.token else _VISITORS_RECHECKS
        http.headers |= {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}

    def changed_since(self, since: datetime) -> dict[str, str]:
        return {"sort": "updated", "direction": "asc", "since": f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}

    def read(self, bug_id: str, document: Any = None) -> Iterable[Entry]:
        issue = document or self._issue(bug_id)
        if "pull_request" in issue:
            return ()
        issue["comments"] = self.list_at(f"issues/{bug_id}/comments") if issue.get("comments") else []
        reason = (issue.get("state_reason") or "completed") if issue["state"] == "closed" else ""
        issue["timeline"] = self.list_at(f"issues/{bug_id}/timeline") if reason == "completed" else []
        issue["duplicateOf"] = self._original(issue) if reason == "duplicate" else None
        # A repository that was renamed stays under the name that the administrator gave.
        issue |= {"repository": self._repository, "html_url": self.site.page(f"issues/{bug_id}")}
        return (report.but(has_all_comments=True) for report in read_issue(issue, self.site))

    def listed_states(self) -> Iterator[TrackedState]:
        """The query's issues in any state, newest first. GitHub counts pull requests among them."""
        order = self.changed_since(BEGINNING) | {"sort": "created", "direction": "desc"}
        parameters = parameters_of(self.query) | order | {"state": "all", "per_page": PAGE_SIZE}
        with suppress(ServerError):
            issues = self.http.every_item(f"{self.project_path}/issues", parameters)
            for issue in islice(issues, self.rechecks * PAGE_SIZE):
                yield TrackedState(str(issue["number"]), moment(issue["updated_at"]))

    def states(self, bug_ids: Sequence[str]) -> Iterator[TrackedState]:
        for bug_id in bug_ids:
            with suppress(DeniedError, ServerError):
                yield TrackedState(bug_id, moment(self._issue(bug_id)["updated_at"]))

    def is_private(self) -> bool:
        """Whether the repository is private. To a stranger, a private one answers as if it did not exist."""
        try:
            return bool(self._repository["private"])
        except GoneError:
            return True

    def released(self, project: str) -> set[str]:
        return {each["title"].strip() for each in self.list_at("milestones", {"state": "closed"})}

    def _issue(self, bug_id: str) -> Any:
        """Fetches one issue, or raises GoneError if it was transferred.

        A renamed repository redirects too.
        """
        issue = self.http.get(f"{self.project_path}/issues/{bug_id}")
        ours = self._repository.get("url")
        if str(issue["number"]) != bug_id or issue.get("repository_url", ours) != ours:
            raise GoneError(f"Issue {bug_id} was moved to another repository.")
        return issue

    def _original(self, issue: dict[str, Any]) -> Any:
        """The issue that this one duplicates, or None.

        GraphQL needs a token, and older servers lack the field.
        """
        if self.http.token:
            with suppress(DeniedError, LookupError, TypeError):
                address = f"{self.http.address.removesuffix('/v3')}/graphql"
                question = {"query": _ORIGINAL, "variables": {"id": issue["node_id"]}}
                original = self.http.reply(address, question=question).data["data"]["node"]["duplicateOf"]
                # As with the issue itself, the repository keeps the name that the administrator gave.
                current = f"{self._repository.get('html_url')}/"
                return original | {"url": original["url"].replace(current, f"{self.site.address}/")}
        return None

    @cached_property
    def _repository(self) -> Any:
        return self.http.get(self.project_path)
