import threading
import time
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand, CommandParser

from kb.management.database import prepare_database
from kb.notifications import review
from kb.runs import background


class Command(BaseCommand):
    help = "Match earlier runs again, send news and expire excerpts. `serve` does this by itself."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--once", action="store_true", help="do what is due, send any news, and stop")

    def handle(self, *args: Any, once: bool, **options: Any) -> None:
        prepare_database()
        if once:
            background.catch_up()
            while review.is_waiting():
                time.sleep(1)
                background.catch_up()
            return
        background.start()
        with suppress(KeyboardInterrupt):
            threading.Event().wait()
