"""What the clients of GitHub and GitLab share: both list a project's issues in linked pages."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import partial
from typing import Any, ClassVar

from kb.sources.client import (
    BEGINNING,
    ChangeRow,
    Client,
    change_row,
    check_parameters,
    oldest_first,
    parameters_of,
)
from kb.sources.http import Http

PAGE_SIZE = 100


class IssueClient(Client):
    """Follows the project at the address. The query holds the API's filters: `labels=bug`."""

    filters: ClassVar[tuple[str, ...]]
    """The parameters that a query may have."""
    number_field: ClassVar[str]
    """The member of an issue that holds its number within the project."""

    def __init__(self, http: Http, query: str, *, api: str, project_path: str) -> None:
        super().__init__(http, query)
        self.project_path = project_path
        http.address = api
        http.send_bearer_token()

    @abstractmethod
    def changed_since(self, since: datetime) -> dict[str, str]:
        """The parameters that list the issues changed at this time or later, oldest first."""

    def connect(self) -> None:
        check_parameters(parameters_of(self.query), self.filters)

    def changes(self, since: datetime) -> Iterator[ChangeRow]:
        """The issues changed since then. Later runs ask for every state, or a closing would be missed."""
        filters: dict[str, Any] = parameters_of(self.query)
        state = filters.get("state", ["all"])[0]
        filters["state"] = state if since == BEGINNING else "all"
        return oldest_first(partial(self._page, filters, state), since)

    def list_at(self, path: str, parameters: Mapping[str, Any] | None = None) -> list[Any]:
        """Every page of a list below the project."""
        paged = {**(parameters or {}), "per_page": PAGE_SIZE}
        return list(self.http.every_item(f"{self.project_path}/{path}", paged))

    def _page(
        self, filters: dict[str, Any], state: str, since: datetime, url: str | None
    ) -> tuple[list[ChangeRow], str | None]:
        parameters = filters | self.changed_since(since) | {"per_page": PAGE_SIZE}
        issues, next_url = (
            self.http.reply(url) if url else self.http.reply(f"{self.project_path}/issues", parameters)
        )
        rows = [
            change_row(
                each[self.number_field], each["updated_at"], each, is_wanted=state in ("all", each["state"])
            )
            for each in issues
        ]
        return rows, next_url
