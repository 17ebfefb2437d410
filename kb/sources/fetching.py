"""Reads what is at an address."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from kb.sources.addresses import Site, bug_page
from kb.sources.entries import MALFORMED, Entry, Refusal, cause_of
from kb.sources.fetch_errors import FetchError
from kb.sources.files import FileStart, read_file
from kb.sources.http import Http
from kb.sources.kinds import all_kinds, synced_kinds
from kb.sources.source_file import SourceFile


def read_url(
    url: str, token: str, patience: float, site: Site | None, columns: Mapping[str, str]
) -> Iterator[Entry | FileStart]:
    """A bug's page is read through its tracker's API. Anything else is downloaded and read as a file."""
    name = url.partition("?")[0] if not bug_page(url) else url.partition("&")[0]
    try:
        yield from _read(url, name, token, patience, site, columns)
    except MALFORMED as error:
        yield Refusal(name, cause_of(error))
    except FetchError as error:
        yield Refusal(name, str(error))


def _read(
    url: str, name: str, token: str, patience: float, site: Site | None, columns: Mapping[str, str]
) -> Iterator[Entry | FileStart]:
    if page := bug_page(url):
        yield from synced_kinds()[page.kind].client(Http(page.site.address, token, patience)).read(page.id)
        return
    parts = urlsplit(url)
    http = Http(f"{parts.scheme}://{parts.netloc}", patience=patience)
    http.headers["Accept"] = "application/json, */*"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "download")
        with path.open("wb") as file:
            http.download(url, file)
        yield from read_file(SourceFile(name, lambda: path.open("rb"), site or _exporting_site(url), columns))


def _exporting_site(url: str) -> Site | None:
    for name, kind in all_kinds().items():
        if kind.export_address and (export := re.match(kind.export_address, url)):
            return Site.at(export[1], name)
    return None
