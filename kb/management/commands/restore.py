from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DataError, IntegrityError

from kb.management.database import prepare_database
from kb.models import Bug, User
from kb.operating.backups import BackupError, is_in_use, restore


class Command(BaseCommand):
    help = "Fill the base from a backup or a SQLite base. With DATABASE_URL set, this moves it to PostgreSQL."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="discard all that the base holds now")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        prepare_database()
        if is_in_use() and not replace:
            raise CommandError("The base is not empty. Restore into a new one, or discard it with --replace.")
        try:
            restore(file, self._report)
        except BackupError as error:
            raise CommandError(error) from error
        except (DataError, IntegrityError) as error:
            raise CommandError(f"PostgreSQL refused a row, so nothing was changed: {error}") from error
        prepare_database()
        self._report(f"Restored. Bugs: {Bug.objects.count():,}. Accounts: {User.objects.count():,}.")

    def _report(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()
