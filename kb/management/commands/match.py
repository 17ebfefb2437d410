import sys
from argparse import Namespace
from typing import Any

from django.core.management import BaseCommand, CommandParser

from kb.client import arguments, command
from kb.client.errors import UsageError
from kb.files.bundle import Bundle
from kb.management.database import prepare_database
from kb.models.visibility import Operator
from kb.report.jobs import Job, Reply, StatedSetup
from kb.runs.job_answers import answer_files, reports_of


class LocalBase:
    def __init__(self) -> None:
        prepare_database()

    def answer(self, bundle: Bundle, stated: StatedSetup, job: str) -> Reply:
        answer = answer_files(bundle, Operator(), job=job, on_every_core=True)
        return Reply(reports_of([answer], stated, Operator(), ""))

    def record(self, job: Job, bundle: Bundle, stated: StatedSetup) -> Reply:
        # Recording needs the writer and the webhooks, which a look-up should not wait for.
        from kb.runs.recording import InvalidRunError, record

        try:
            return record(job, bundle, stated, Operator(), on_every_core=True)
        except InvalidRunError as error:
            raise UsageError(str(error)) from None


class Command(BaseCommand):
    help = arguments.DESCRIPTION
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        # Here --version is the product's, and replaces the option that prints Django's.
        return super().create_parser(prog_name, subcommand, conflict_handler="resolve", **options)

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if status := command.run(Namespace(**options), LocalBase):
            sys.exit(status)
