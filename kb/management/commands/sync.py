import time
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError, connection

from kb.importing.sync import sync
from kb.logs.printable import printable
from kb.management.database import prepare_database
from kb.models.trackers import Tracker


class Command(BaseCommand):
    help = "Bring in what changed in the trackers since the last run. Exits with 1 if any had an error."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("names", nargs="*", metavar="NAME", help="which trackers; all by default")
        parser.add_argument("--every", type=float, metavar="MINUTES", help="keep running, with this pause")
        parser.add_argument("--from-start", action="store_true", help="read every bug again, once")

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_database()
        names, minutes = options["names"], options["every"]
        if unknown := set(names) - set(Tracker.objects.values_list("name", flat=True)):
            raise CommandError(f"There is no tracker named {', '.join(sorted(unknown))}.")
        if minutes is not None and not 0 < minutes < 10**6:
            raise CommandError("--every needs a positive number of minutes.")
        failed = self._sync(names, from_start=options["from_start"])
        while minutes:
            connection.close()
            time.sleep(minutes * 60)
            try:
                self._sync(names, from_start=False)
            except OperationalError as error:
                self.stderr.write(f"The database failed, so this round was left unfinished: {error}")
        if failed:
            raise CommandError(f"Not everything could be synced from {', '.join(failed)}.")

    def _sync(self, names: list[str], *, from_start: bool) -> list[str]:
        """Returns the names of the trackers that had an error."""
        trackers = list(Tracker.objects.filter(name__in=names) if names else Tracker.objects.all())
        if not trackers:
            self.stdout.write("No tracker is defined. An administrator adds them on the Trackers page.")
        for tracker in trackers:
            sync(tracker, from_start=from_start)
            self.stdout.write(f"{tracker.name}: {tracker.summary or 'Nothing was read.'}")
            self.stdout.flush()
            for line in tracker.problems:
                self.stderr.write(f"{tracker.name}: {printable(line)}")
        return [tracker.name for tracker in trackers if tracker.problems]
