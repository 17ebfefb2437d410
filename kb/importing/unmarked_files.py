"""Decides who may read the bugs of a tracker's file that cannot say which of them are private.

Such a file looks the same whether it came from a public project or a private one. Guessing "public" could
leak it, and guessing "restricted" could not be undone by importing it again. So where anyone can read the
base without an account, the person who imports must say.
"""

from collections.abc import Iterable, Iterator
from enum import StrEnum

from kb.sources.entries import Entry, Refusal, TrackerReport
from kb.sources.files import FileStart


class Visibility(StrEnum):
    """What the person who imports says that the unmarked bugs are."""

    PUBLIC = "public"
    RESTRICTED = "restricted"


def is_unmarked(entry: Entry | FileStart) -> bool:
    """Whether it is a tracker's bug of unknown privacy. Comments that come alone follow their bug."""
    return (
        isinstance(entry, TrackerReport) and bool(entry.title) and "restricted" not in entry.model_fields_set
    )


def with_visibility(
    entries: Iterable[Entry | FileStart], visibility: Visibility | None
) -> Iterator[Entry | FileStart]:
    """The entries with the unmarked bugs restricted or not. With no `visibility`, their files are refused."""
    file, is_refused = "", False
    for entry in entries:
        if isinstance(entry, FileStart):
            file, is_refused = entry.name, False
        if visibility == Visibility.PUBLIC or not (isinstance(entry, TrackerReport) and is_unmarked(entry)):
            yield entry
        elif visibility == Visibility.RESTRICTED:
            yield entry.but(restricted=True)
        elif not is_refused:
            is_refused = True
            yield Refusal(
                file,
                "It does not say which bugs and comments are private, and anyone can read this base. "
                "Add --unmarked public or --unmarked restricted.",
            )
