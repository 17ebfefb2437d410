import os
import sys
from argparse import Namespace
from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.core.management import BaseCommand, CommandParser
from django.db import close_old_connections

from kb.accounts.credentials import owner_of_token
from kb.agents import command
from kb.agents.local import LocalTools
from kb.client.arguments import add_server_argument
from kb.client.errors import ClientError
from kb.management.database import prepare_database
from kb.models.visibility import Viewer


class Command(BaseCommand):
    help = command.DESCRIPTION
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        add_server_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if status := command.run(Namespace(**options), _open_local_base):
            sys.exit(status)


def _open_local_base() -> Callable[[str, dict[str, Any]], str]:
    prepare_database()
    _viewer()
    return _ask


def _ask(tool: str, arguments: dict[str, Any]) -> str:
    """Answers one call.

    It checks the connection and the token anew, as an agent keeps this process for days.
    """
    close_old_connections()
    return LocalTools(_viewer()).ask(tool, arguments)


def _viewer() -> Viewer:
    """Returns the owner of KB_TOKEN, or the public.

    An agent sends what it reads to its model's provider, so restricted bugs need a token even on this
    machine.
    """
    if not (token := os.environ.get("KB_TOKEN", "").strip()):
        return AnonymousUser()
    if not (owner := owner_of_token(token)):
        raise ClientError("The token in KB_TOKEN is unknown to the local base, or has been revoked.")
    return owner
