"""What a kind of source declares about itself, and the list of all kinds.

Each folder of this package that has a `declaration.py` is a kind. Nothing else lists them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar
from xml.etree.ElementTree import Element

if TYPE_CHECKING:
    from kb.sources.addresses import Site
    from kb.sources.client import Client
    from kb.sources.entries import Entry
    from kb.sources.formats.tables import Row

Document = dict[str, Any]


class TextFile(NamedTuple):
    """A file that is none of JSON, XML and CSV."""

    name: str
    text: str
    site: Site | None


@dataclass(frozen=True, kw_only=True)
class Reader:
    rank: int = 5
    """Where two readers recognise the same input, the lower rank reads it."""


@dataclass(frozen=True)
class JsonReader(Reader):
    recognises: Callable[[Document], bool]
    read: Callable[[Document, Site | None], Iterable[Entry]]
    listed_as: str = ""
    """The name of a list whose items are this reader's, unless another recognises them."""
    inherits: tuple[str, ...] = ()
    """Members of the object around that list which each item needs."""


@dataclass(frozen=True)
class XmlReader(Reader):
    root: str
    element: str
    read: Callable[[Element, Element, Site | None], Iterable[Entry]]


@dataclass(frozen=True)
class CsvReader(Reader):
    recognises: Callable[[list[str]], bool]
    read: Callable[[Row, Site | None], Iterable[Entry]]
    fields_of: Callable[[list[str]], dict[str, str]] | None = None
    """Gives the field that each column fills. Only a reader of columns that people name has one."""


@dataclass(frozen=True)
class TextReader(Reader):
    recognises: Callable[[TextFile], bool]
    read: Callable[[TextFile], Iterable[Entry]]
    markup: Literal["", "html", "yaml"] = ""
    """A file in HTML or YAML is offered only to the readers that name that markup."""


@dataclass(frozen=True)
class Syncing:
    """How a kind is followed. The three examples are shown beside the form that adds a tracker."""

    client: type[Client]
    address: str
    query: str
    token: str
    address_pattern: str = r"https?://[\w.-]+(?::\d{1,5})?(?:/[^?#\s<>\"'`|\]\[{}\\]*)?"
    address_advice: str = "Give an http or https address"


@dataclass(frozen=True)
class SourceKind:
    name: str
    label: str
    files: str
    """What can be imported, in a few words for the Import page."""
    readers: tuple[Reader, ...]
    syncing: Syncing | None = None
    bug_address: str = ""
    """A pattern for the address of a bug's page, with the groups `site` and `id`."""
    export_address: str = ""
    """A pattern for the address of an export, whose first group is the tracker's address."""
    has_projects: bool = False
    """Each project on a host numbers its own bugs, so its path is part of the tracker's name."""
    may_be_unnamed: bool = False
    """Its files may not say where they came from. Their bugs are then filed under the kind's name."""


ReaderType = TypeVar("ReaderType", bound=Reader)


@cache
def all_kinds() -> dict[str, SourceKind]:
    folders = sorted(path.parent.name for path in Path(__file__).parent.glob("*/declaration.py"))
    declared = (import_module(f"{__package__}.{folder}.declaration").KIND for folder in folders)
    return {kind.name: kind for kind in declared}


def synced_kinds() -> dict[str, Syncing]:
    return {name: kind.syncing for name, kind in all_kinds().items() if kind.syncing}


def readers_of(reader_type: type[ReaderType]) -> list[ReaderType]:
    """Every kind's readers of this type, in the order in which they are asked."""
    readers = (each for kind in all_kinds().values() for each in kind.readers)
    return sorted((each for each in readers if isinstance(each, reader_type)), key=lambda each: each.rank)
