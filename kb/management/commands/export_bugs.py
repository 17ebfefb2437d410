from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.core.management.base import BaseCommand, CommandParser

from kb.importing.exporting import all_knowledge
from kb.management.database import prepare_database
from kb.models.visibility import Operator
from kb.sources.plain.records import line_of


class Command(BaseCommand):
    help = "Write every bug to standard output as a plain record that import_bugs reads."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--public", action="store_true", help="leave out all that is restricted")

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_database()
        for knowledge in all_knowledge(AnonymousUser() if options["public"] else Operator()):
            self.stdout.write(line_of(knowledge))
