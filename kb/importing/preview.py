"""An import from the browser, in two steps: show what would be saved, then save it.

Between the steps the files travel in the person's own page, signed, so the server keeps nothing that was
not confirmed.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import islice
from typing import Self, get_args

from django.core import signing
from pydantic import BaseModel, ConfigDict, ValidationError

from kb.importing.id_clashes import IdClash
from kb.importing.importer import Importer
from kb.importing.locations import tracker_serving
from kb.importing.markdown_pages import with_pages_as_records
from kb.importing.results import Imported, Totals
from kb.importing.unmarked_files import Visibility, is_unmarked, with_visibility
from kb.limits import LOG_LIMIT, MEGABYTE
from kb.models import User
from kb.models.visibility import sees_restricted
from kb.records import Record
from kb.redaction.redact import redact
from kb.sources.addresses import Site
from kb.sources.entries import Entry, Knowledge, Refusal, SourceError
from kb.sources.fetching import read_url
from kb.sources.files import FileStart, read_file
from kb.sources.source_file import SourceFile
from kb.writing import Author
from kb.writing.visible import visible_part

MOST_ENTRIES = 2000
SHOWN = 25
_KINDS = {kind.__name__: kind for base in get_args(Knowledge) for kind in (base, *base.__subclasses__())}
_TOO_MUCH = (
    f"This page takes up to {MOST_ENTRIES:,} entries and {LOG_LIMIT // MEGABYTE} MB, after unpacking. "
    "For more, run knownbugs import_bugs on the server."
)
_VALID_FOR = timedelta(hours=12)
_PATIENCE = 4


class Choices(BaseModel):
    """What a person chose, and must have seen the result of before it is saved."""

    tracker: str = ""
    columns: dict[str, str] = {}
    replaces: bool = False


class PendingImport(BaseModel):
    """What was given, what was chosen, and what the last preview asked about."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    files: list[tuple[str, bytes]] = []
    fetched: list[tuple[str, str]] = []
    """The entries that an address gave, each with the name of its class."""
    choices: Choices = Choices()
    columns: dict[str, str] = {}
    """The field that each column of a spreadsheet filled."""
    clashes: set[str] = set()
    offers: set[str] = set()
    has_unmarked: bool = False
    """Whether any of its files does not say which bugs are private."""

    def signed_for(self, user: User) -> str:
        return signing.dumps(self.model_dump_json(), salt=_salt(user), compress=True)

    @classmethod
    def opened(cls, signed: str, user: User) -> Self:
        try:
            return cls.model_validate_json(signing.loads(signed, salt=_salt(user), max_age=_VALID_FOR))
        except (signing.BadSignature, ValidationError):
            raise SourceError("This preview has expired. Nothing was saved; please start again.") from None

    def entries(self) -> list[Entry | FileStart]:
        site = Site.typed(self.choices.tracker) if self.choices.tracker else None
        sources = [
            replace(SourceFile.holding(name, data, site), columns=self.choices.columns)
            for name, data in self.files
        ]
        room = LOG_LIMIT - sum(len(text) for _, text in self.fetched)
        for source in sources:
            room -= source.size_up_to(max(room, 0) + 1)
        read = (entry for source in sources for entry in read_file(source))
        most = MOST_ENTRIES + len(sources)
        entries = [_KINDS[kind].model_validate_json(text) for kind, text in self.fetched]
        if room < 0 or len(entries := [*entries, *islice(read, most + 1)]) > most:
            raise SourceError(_TOO_MUCH)
        return entries


@dataclass(frozen=True)
class ImportResults:
    totals: Totals
    imported: list[Imported]
    refusals: list[Refusal]
    clashes: list[IdClash]


def fetch(url: str, user: User) -> list[tuple[str, str]]:
    """The entries at an address, which must belong to a tracker that an administrator defined."""
    if not (tracker := tracker_serving(url)):
        raise SourceError("This address belongs to no tracker that an administrator has defined.")
    entries = islice(read_url(url, tracker.token, _PATIENCE, None, {}), MOST_ENTRIES + 2)
    return [
        (type(each).__name__, each.model_dump_json(exclude_unset=True)) for each in _readable(entries, user)
    ]


def _readable(entries: Iterable[Entry | FileStart], user: User) -> Iterator[Knowledge]:
    """The tracker's token may see more than this person should."""
    for entry in with_pages_as_records(entries, user):
        if isinstance(entry, FileStart):
            continue
        if isinstance(entry, Refusal):
            raise SourceError(str(entry))
        if isinstance(entry, Record) and entry.restricted and not sees_restricted(user):
            raise SourceError("The tracker marks this bug private, and your account may not read such bugs.")
        yield visible_part(entry, user).rewritten(redact) if isinstance(entry, Record) else entry


def preview(pending: PendingImport, declined: Collection[str], user: User) -> ImportResults:
    """What saving would do if every offer to merge were taken but the `declined`.

    The questions that the preview asks are noted in `pending`.
    """
    entries = pending.entries()
    outcomes = _run(entries, pending, lambda result: result.offer not in declined, user, dry_run=True)
    starts = [each for each in entries if isinstance(each, FileStart)]
    pending.columns = {column.label: column.field for start in starts for column in start.columns}
    pending.clashes = (pending.clashes if pending.choices.replaces else set()) | {
        each.name for each in outcomes.clashes
    }
    pending.has_unmarked = any(map(is_unmarked, entries))
    pending.offers = {result.offer for result in outcomes.imported if result.likely_duplicate}
    return outcomes


def save(
    pending: PendingImport, accepted: Collection[str], visibility: Visibility, user: User
) -> ImportResults:
    """`accepted` holds the `offer` of each likely duplicate to merge. `visibility` is for unmarked bugs."""
    entries = list(with_visibility(pending.entries(), visibility))
    return _run(entries, pending, lambda result: result.offer in accepted, user, dry_run=False)


def _run(
    entries: list[Entry | FileStart],
    pending: PendingImport,
    merges: Callable[[Imported], bool],
    user: User,
    *,
    dry_run: bool,
) -> ImportResults:
    importer = Importer(
        Author(f"import by {user}"[:200], user=user),
        viewer=user,
        dry_run=dry_run,
        shows=SHOWN if dry_run else 0,
        merges=merges,
        replaces=lambda clash: pending.choices.replaces and clash.name in pending.clashes,
    )
    results = list(importer.run(entries))
    return ImportResults(
        importer.totals,
        [each for each in results if isinstance(each, Imported)],
        [each for each in results if isinstance(each, Refusal)],
        [each for each in results if isinstance(each, IdClash)],
    )


def _salt(user: User) -> str:
    return f"import preview for {user.pk}"
