"""Follows a folder of runbooks on the server, such as a checkout that a cron job updates."""

import hashlib
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from kb.sources.addresses import Site
from kb.sources.client import ChangeRow, Client, check_parameters, parameters_of
from kb.sources.entries import MALFORMED, AllPagesRead, Entry, Page, Refusal, cause_of
from kb.sources.fetch_errors import FetchError
from kb.sources.formats.markdown import SUFFIX
from kb.sources.http import Http
from kb.sources.recognition import text_file_of
from kb.sources.runbooks.pages import page_of
from kb.sources.source_file import SourceFile, is_export


class FolderClient(Client):
    """The address is the folder's path. The query may name its bugs' product: `product=Ledger`.

    The folder is read as one item, since only the whole of it shows which problems were deleted.
    """

    lists_everything = True
    rechecks = 0

    def __init__(self, http: Http, query: str = "") -> None:
        super().__init__(http, query)
        self._folder = Path(http.address)
        # Two folders may have one name, and each withdraws what it does not hold.
        digest = hashlib.sha256(str(self._folder).encode()).hexdigest()[:6]
        self.site = Site(f"{self._folder.name}-{digest}")

    def connect(self) -> None:
        check_parameters(parameters_of(self.query), ["product"])

    def changes(self, since: datetime) -> Iterator[ChangeRow]:
        """One change for the whole folder. It goes by ctime, since a copied file may keep its old mtime."""
        latest = max(path.stat().st_ctime for path in self._paths())
        yield ChangeRow("folder", datetime.fromtimestamp(latest, UTC))

    def read(self, bug_id: str, document: Any = None) -> Iterator[Entry]:
        is_whole = True
        for path in filter(Path.is_file, self._paths()):
            name = str(path.relative_to(self._folder))
            try:
                yield self._page(name, path)
            except (OSError, *MALFORMED) as error:
                is_whole = False
                yield Refusal(
                    name, f"{name}: {error.strerror if isinstance(error, OSError) else cause_of(error)}"
                )
        if is_whole:
            yield AllPagesRead(tracker=self.site.name)

    def _page(self, name: str, path: Path) -> Page:
        page = page_of(text_file_of(SourceFile(name, lambda: path.open("rb"), self.site)))
        product = parameters_of(self.query).get("product", [""])[0]
        return page.but(problems=[each.but(product=each.product or product) for each in page.problems])

    def _paths(self) -> list[Path]:
        """The folders and Markdown files to watch. A link that leads out of the folder is not followed."""
        root, folders, files = self._folder.resolve(), [], []
        for folder, below, names in os.walk(self._folder, onerror=_stop):
            below[:] = sorted(name for name in below if not name.startswith("."))
            folders.append(Path(folder))
            paths = (
                Path(folder, name) for name in sorted(names) if SUFFIX.search(name) and is_export(Path(name))
            )
            files += [path for path in paths if path.is_file() and path.resolve().is_relative_to(root)]
        if not files:
            # A volume that is not mounted looks like this, and must not withdraw every bug.
            raise FetchError(f"There is no Markdown file in {self._folder}.")
        return [*folders, *files]


def _stop(error: OSError) -> None:
    raise FetchError(f"{error.filename} could not be read: {error.strerror}.")
