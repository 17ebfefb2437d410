"""The entries that a source yields: reports, pages and other knowledge, and refusals of what is malformed."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, ParamSpec, TypeAlias

from pydantic import ValidationError

from kb.record_errors import sentences
from kb.records import Advisory, Distinct, Key, Name, Plain, PlatformRecord, ProductRecord, Record, Text

Arguments = ParamSpec("Arguments")
# Starts the key of a comment whose number in the tracker is unknown. Its position follows.
UNNUMBERED = "copy-"


class SourceError(ValueError):
    """The message names the cause, in words for the person who is importing."""


class TrackerReport(Record):
    """A tracker's account of a bug, before its text is mined. What the source does not say is left out.

    A report without a title only adds comments to a bug. Comments' keys are the tracker's numbers.
    """

    title: Text = ""
    reporter: Name = ""
    has_all_comments: bool = False
    adds_versions: bool = False
    """Whether the report names only some of the bug's versions, so that the stored ones must stay."""


class SheetRow(Record):
    """A spreadsheet's row. The sheet may have been imported before it had ids, or before they were read."""


class Changelog(ProductRecord):
    """A product's releases, each with all that its notes say it fixed. So a later copy can correct it."""

    tracker: Key
    form: Literal["file", "release page"]
    """A project may keep notes in both forms, and neither corrects the other."""
    unshipped: Distinct[Key] = ()
    """The versions that it lists as yanked or still to come."""
    pending: Distinct[Key] = ()
    """The ids that it names as fixed, but in no release that has shipped."""

    @property
    def origin(self) -> str:
        """What every later copy of this changelog has in common with it."""
        return f"{self.form} of {self.name} in {self.tracker}"


class Page(Plain):
    """A Markdown page. The importer gives each problem the id of the stored bug that it is, if any."""

    tracker: Key
    name: Key
    problems: tuple[Record, ...]


class AllPagesRead(Plain):
    """Ends a folder's pages. Any other bug of this tracker was on a page that has been deleted."""

    tracker: Key


class Refusal(NamedTuple):
    """A part of a source that cannot be read. The rest is unaffected."""

    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


Knowledge: TypeAlias = Record | Advisory | ProductRecord | PlatformRecord
Entry: TypeAlias = Knowledge | Page | AllPagesRead | Refusal
# What reading a document raises when it is not shaped as its kind should be.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, ArithmeticError)


def attempt(
    place: str,
    read: Callable[Arguments, Iterable[Entry]],
    *arguments: Arguments.args,
    **options: Arguments.kwargs,
) -> Iterator[Entry]:
    """What `read` yields, ending in a refusal if what it was given is malformed."""
    try:
        yield from read(*arguments, **options)
    except MALFORMED as error:
        yield Refusal(place, cause_of(error))


def cause_of(error: Exception) -> str:
    match error:
        case ValidationError():
            return " ".join(sentences(error)[:3])
        case SourceError():
            return str(error)
        case UnicodeError():
            return "The text is not UTF-8. Save it as UTF-8."
        case RecursionError():
            return "The data is nested too deeply."
        case KeyError():
            return f"The field {error} is missing."
    return "A field holds the wrong kind of value."
