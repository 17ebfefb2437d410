from collections.abc import Callable
from pathlib import Path

from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils.module_loading import import_string

from kb.models.history import RedactionPass
from kb.models.locking import one_migrator
from kb.operating.rejudging import rejudge_outdated
from kb.redaction import REDACTION_EDITION
from kb.runs import fingerprints
from kb.search.index import ensure_current
from kb.search.words import index as words_index


def prepare_database(on_reindexed: Callable[[int, int], None] = lambda done, total: None) -> None:
    """Bring the tables and the indexes up to date, so that any command can be the first one run."""
    try:
        with one_migrator():
            if _has_unapplied_migrations():
                call_command("migrate", verbosity=0)
        _redact_again()
        ensure_current(on_reindexed)
        fingerprints.carry_over()
        words_index.ensure_current(on_reindexed)
        rejudge_outdated(on_reindexed)
    except OperationalError as error:
        raise CommandError(f"Cannot use the database: {error}") from error


def _redact_again() -> None:
    if not RedactionPass.objects.filter(edition=REDACTION_EDITION, is_done=True).exists():
        # It is imported only now, since a command that only reads must not load the code that writes.
        import_string("kb.operating.redacting_again.redact_stored_text")(REDACTION_EDITION)


def _has_unapplied_migrations() -> bool:
    """Compares file names with the applied migrations, since Django's own plan would import them all."""
    applied = MigrationRecorder(connection).applied_migrations()
    return any(
        (app.label, file.stem) not in applied
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    )
