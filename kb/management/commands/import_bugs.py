import time
from argparse import ArgumentTypeError
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from kb.importing.id_clashes import IdClash
from kb.importing.importer import Importer
from kb.importing.locations import read_location
from kb.importing.results import Imported
from kb.importing.unmarked_files import Visibility, with_visibility
from kb.logs.printable import printable
from kb.management.database import prepare_database
from kb.records import Advisory, Record
from kb.sources.addresses import Site
from kb.sources.entries import Entry
from kb.sources.files import FileStart
from kb.sources.formats.tables import column_name
from kb.sources.plain.spreadsheet import FIELDS
from kb.writing import Author, Outcome

_SECONDS_BETWEEN_REPORTS = 2
_LISTED = 20
_COUNTED = ("symptoms", "fixes", "errata", "verifications", "links", "comments")
_CLASH_ADVICE = (
    " To keep both bugs of an id, give the file its own tracker with --tracker NAME."
    " If they are one bug, reworded, add --replace."
)


class Command(BaseCommand):
    help = "Import bugs and errata from files, folders and addresses. Exits with 1 if anything was refused."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("locations", nargs="+", metavar="FILE_OR_URL", help="- is standard input")
        parser.add_argument("--dry-run", action="store_true", help="say what would change, and save nothing")
        parser.add_argument(
            "--tracker", type=Site.typed, help="the tracker's address or name, for files that do not give it"
        )
        parser.add_argument(
            "--merge", action="store_true", help="merge each report without an id into its likely duplicate"
        )
        parser.add_argument(
            "--replace", action="store_true", help="replace a bug even by one that only shares its id"
        )
        parser.add_argument(
            "--unmarked",
            type=Visibility,
            choices=list(Visibility),
            help="who may read a tracker's bugs whose file does not say what is private; "
            "needed with KB_PUBLIC",
        )
        parser.add_argument(
            "--column",
            type=_column_choice,
            action="append",
            default=[],
            metavar="LABEL=FIELD",
            help="the field that a spreadsheet's column fills; none to pass it over",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_database()
        dry_run = options["dry_run"]
        importer = Importer(
            Author("import"),
            dry_run=dry_run,
            shows=_LISTED if dry_run else 0,
            merges=lambda result: options["merge"],
            replaces=lambda clash: options["replace"],
        )
        entries = self._entries(options["locations"], options["tracker"], dict(options["column"]))
        entries = with_visibility(
            entries, options["unmarked"] or (None if settings.PUBLIC else Visibility.PUBLIC)
        )
        has_clashes, reported = False, time.monotonic()
        for number, result in enumerate(importer.run(entries)):
            if not isinstance(result, Imported):
                self.stderr.write(printable(str(result)))
                has_clashes |= isinstance(result, IdClash)
                continue
            if options["verbosity"] > 1 or (dry_run and number < _LISTED):
                self.stdout.write(printable(_described(result)))
            self._warn(result)
            self._mention_likely_duplicate(result)
            if options["verbosity"] and time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                self.stdout.write(f"So far: {importer.totals}")
                self.stdout.flush()
                reported = time.monotonic()
        self.stdout.write(f"{importer.totals}{' This was a dry run: nothing was saved.' if dry_run else ''}")
        if importer.totals.refused:
            advice = _CLASH_ADVICE if has_clashes else ""
            raise CommandError(f"Not everything could be imported. The causes are listed above.{advice}")

    def _entries(
        self, locations: list[str], site: Site | None, columns: dict[str, str]
    ) -> Iterator[Entry | FileStart]:
        chosen = set(map(column_name, columns))
        for location in locations:
            for entry in read_location(location, site, columns):
                if isinstance(entry, FileStart) and (
                    unread := ", ".join(label for label in entry.unread if column_name(label) not in chosen)
                ):
                    note = (
                        f"{entry.name}: Columns not read: {unread}. To read one, add --column 'LABEL=FIELD'."
                    )
                    self.stderr.write(printable(note), style_func=str)
                yield entry

    def _warn(self, result: Imported) -> None:
        if isinstance(record := result.knowledge, Record):
            for warning in result.warnings:
                self.stderr.write(printable(f"{record.tracker} {record.id}: {warning}"), style_func=str)

    def _mention_likely_duplicate(self, result: Imported) -> None:
        if not (result.likely_duplicate and isinstance(result.knowledge, Record)):
            return
        report, duplicate = result.knowledge.id, printable(str(result.likely_duplicate))
        if result.outcome == Outcome.MERGED:
            self.stdout.write(f"Merged {report} into {duplicate}")
        else:
            self.stdout.write(
                f"{report} seems to be the same bug as {duplicate}\n  Run again with --merge to merge them."
            )


def _column_choice(text: str) -> tuple[str, str]:
    label, sign, field = text.rpartition("=")
    if not (label and sign) or field not in ("", *FIELDS):
        raise ArgumentTypeError(f"write LABEL=FIELD, where FIELD is empty or one of {', '.join(FIELDS)}")
    return label, field


def _described(result: Imported) -> str:
    match known := result.saved.record if result.saved else result.knowledge:
        case Record():
            parts = ", ".join(f"{name} {len(items)}" for name in _COUNTED if (items := getattr(known, name)))
            return f"{result.outcome} {known.tracker} {known.id}: {known.title}" + (
                f" ({parts})" if parts else ""
            )
        case Advisory():
            return f"{result.outcome} {known.name}: {known.title} (bugs {len(known.bugs)})"
    return f"{result.outcome} {known.name}"
