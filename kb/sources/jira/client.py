"""Fetches from Jira's REST API, Server or Cloud."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import quote

from kb.batches import batched
from kb.sources.addresses import ISSUE_KEY, Site
from kb.sources.client import ChangeRow, Client, TrackedState, change_row, oldest_first
from kb.sources.entries import Entry, TrackerReport
from kb.sources.fetch_errors import FATAL, DeniedError, FetchError, ServerError, TokenError
from kb.sources.http import Http
from kb.sources.jira.rest import read_issue
from kb.sources.values import moment

_PAGE_SIZE = 50
_KEYS_AT_ONCE = 100
_CLOUD_SITE = re.compile(r"(?i)https://[\w-]+\.atlassian\.net")
_GATEWAY = "https://api.atlassian.com"
_THROUGH_GATEWAY = re.compile(r"/ex/jira/[^/]+$")


class JiraClient(Client):
    """Follows a JQL query. The token is a personal access token, or on Cloud `email:token`."""

    def __init__(self, http: Http, query: str = "") -> None:
        super().__init__(http, re.sub(r"(?is)\border\s+by\b[^\"']*$", "", query))
        if ":" in http.token:
            http.headers["Authorization"] = f"Basic {b64encode(http.token.encode()).decode()}"
        else:
            http.send_bearer_token()

    def connect(self) -> None:
        """Asks for the site's own address if Atlassian's gateway was given, since no bug's page is under
        that.
        """
        if _THROUGH_GATEWAY.search(self.site.address):
            self.site = Site.at(self._server["baseUrl"])

    def changes(self, since: datetime) -> Iterator[ChangeRow]:
        return oldest_first(self._page, since)

    def read(self, bug_id: str, document: Any = None) -> Iterable[Entry]:
        path = f"{self._api}/issue/{bug_id}"
        issue = document or self._get(path)
        thread = issue["fields"].get("comment") or {}
        # Only Cloud marks a service desk's internal comments within the issue.
        is_whole = len(thread.get("comments", ())) == thread.get("total")
        if not is_whole or (thread["total"] and not self._is_cloud):
            comments = list(self._comments(path))
            issue["fields"]["comment"] = {"comments": comments, "total": len(comments)}
        with suppress(DeniedError):  # An administrator can turn linking off.
            issue["remotelinks"] = self._get(f"{path}/remotelink")
        # Behind a proxy or the gateway, `self` is not the site's address.
        return read_issue(issue | {"self": ""}, self.site, self._names)

    def entries(self, bug_id: str, document: Any = None) -> list[Entry]:
        """The issue's entries under the key that was asked for. A moved issue answers with its new key."""
        entries = super().entries(bug_id, document)
        return [each.but(id=bug_id) if isinstance(each, TrackerReport) else each for each in entries]

    def states(self, bug_ids: Sequence[str]) -> Iterator[TrackedState]:
        for keys in batched(filter(ISSUE_KEY.fullmatch, bug_ids), _KEYS_AT_ONCE):
            yield from self._states_by_halves(keys)

    def _states_by_halves(self, keys: Sequence[str]) -> Iterator[TrackedState]:
        """Some servers refuse a whole search over one key that is gone, so a refused one is split."""
        try:
            yield from self._states_found(keys)
        except FATAL:
            raise
        except ServerError:  # Its bugs are then read one by one.
            return
        except FetchError:
            if middle := len(keys) // 2:
                yield from self._states_by_halves(keys[:middle])
                yield from self._states_by_halves(keys[middle:])

    def _states_found(self, keys: Sequence[str]) -> Iterator[TrackedState]:
        jql, continuation = "key in ({})".format(",".join(f'"{key}"' for key in keys)), None
        for _ in keys:
            issues, continuation = self._search(
                jql, continuation, fields="updated", validateQuery="false", maxResults=str(_KEYS_AT_ONCE)
            )
            yield from (TrackedState(issue["key"], moment(issue["fields"]["updated"])) for issue in issues)
            if continuation is None:
                return

    def project_of(self, bug_id: str) -> str:
        return bug_id.rpartition("-")[0] if ISSUE_KEY.fullmatch(bug_id) else ""

    def released(self, project: str) -> set[str]:
        versions = self._get(f"{self._api}/project/{project}/versions") if project else ()
        return {version["name"].strip() for version in versions if version.get("released")}

    def _page(self, since: datetime, continuation: Any) -> tuple[list[ChangeRow], Any]:
        # A quoted date would be read in the account's own time zone.
        changed = f"updated >= {int(since.timestamp() * 1000)} ORDER BY updated ASC, key ASC"
        jql = f"({self.query}) AND {changed}" if self.query else changed
        try:
            issues, after = self._search(jql, continuation, fields="*all")
        except ServerError:  # One issue that the server cannot print fails its whole page.
            issues, after = self._search(jql, continuation, fields="updated")
            return [change_row(issue["key"], issue["fields"]["updated"]) for issue in issues], after
        return [change_row(issue["key"], issue["fields"]["updated"], issue) for issue in issues], after

    def _search(self, jql: str, continuation: Any, **options: str) -> tuple[list[Any], Any]:
        parameters = {"jql": jql, "maxResults": _PAGE_SIZE, **options}
        if self._is_cloud:
            found = self._get(f"{self._api}/search/jql", parameters | {"nextPageToken": continuation})
            return found["issues"], found.get("nextPageToken")
        found = self._get(f"{self._api}/search", parameters | {"startAt": continuation or 0})
        after = (continuation or 0) + len(found["issues"])
        return found["issues"], after if found["issues"] and after < found["total"] else None

    def _comments(self, path: str) -> Iterator[Any]:
        start = 0
        while True:
            page = self._get(f"{path}/comment", {"startAt": start, "maxResults": 100, "expand": "properties"})
            yield from page["comments"]
            start += len(page["comments"])
            if not page["comments"] or start >= page["total"]:
                return

    def _get(self, path: str, parameters: dict[str, Any] | None = None) -> Any:
        """Gets JSON, and moves to the gateway if a Cloud site refuses the token.

        A scoped token looks like any other, but works only there.
        """
        try:
            return self.http.get(path, parameters)
        except TokenError:
            if not _CLOUD_SITE.fullmatch(self.http.address):
                raise
        tenant = Http(self.http.address, patience=self.http.patience).get("_edge/tenant_info")
        self.http.address = f"{_GATEWAY}/ex/jira/{quote(tenant['cloudId'], safe='')}"
        return self.http.get(path, parameters)

    @property
    def _api(self) -> str:
        return "rest/api/3" if self._is_cloud else "rest/api/2"

    @property
    def _is_cloud(self) -> bool:
        return bool(self._server.get("deploymentType") == "Cloud")

    @cached_property
    def _server(self) -> Any:
        return self._get("rest/api/2/serverInfo")

    @cached_property
    def _names(self) -> dict[str, str]:
        fields = self._get("rest/api/2/field")
        return {field["id"]: field["name"] for field in fields if field["id"].startswith("customfield_")}
