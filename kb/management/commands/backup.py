from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from kb.operating.backups import BackupError, back_up


class Command(BaseCommand):
    help = "Copy the whole SQLite base to a new file. The server can keep running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            back_up(file)
        except BackupError as error:
            raise CommandError(error) from error
        self.stdout.write(f"Wrote {file}. It holds restricted records and password hashes too.")
