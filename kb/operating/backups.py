"""A backup is a whole SQLite file. It can be restored into either kind of database."""

import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from kb.models import Bug, Erratum, User
from kb.models.runs import Run
from kb.operating.to_postgresql import copy_to_postgresql


class BackupError(Exception):
    """The message names the cause. Nothing was changed."""


def back_up(path: Path) -> None:
    """Write the base as it is at one moment, while others go on writing. The file is whole or absent."""
    if connection.vendor != "sqlite":
        raise BackupError('Back PostgreSQL up with: pg_dump --format=custom --file=FILE "$DATABASE_URL"')
    if path.exists():
        raise BackupError(f"{path} exists already.")
    if "kb_bug" not in connection.introspection.table_names():
        raise BackupError(f"There is no base at {connection.settings_dict['NAME']}. Check KB_DATA_DIR.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as folder:
            draft = Path(folder, "draft")
            draft.touch(0o600)
            with closing(sqlite3.connect(draft)) as copy:
                connection.connection.backup(copy)
                copy.execute("PRAGMA journal_mode=DELETE")  # So that reading it needs no files beside it.
            draft.rename(path)
    except (OSError, sqlite3.Error) as error:
        raise BackupError(f"Cannot write {path}: {getattr(error, 'strerror', error)}.") from error


def is_in_use() -> bool:
    return any(model._default_manager.exists() for model in (Bug, Erratum, Run, User))


def restore(path: Path, progress: Callable[[str], None]) -> None:
    """Replace all that the base holds by what the file does, in one transaction."""
    try:
        with _opened_exclusively(path) as source:
            is_current = _is_of_this_release(source, path)
            if connection.vendor == "sqlite":
                _check_pages(source, path)
                connection.ensure_connection()
                source.backup(connection.connection)
            elif is_current:
                copy_to_postgresql(source, progress)
            else:
                progress("Bringing a copy of it up to date.")
                with _migrated_copy(source, path) as copy:
                    copy_to_postgresql(copy, progress)
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise BackupError(f"{path} is in use. Stop its server first, or restore a backup.") from error
        raise BackupError(f"Cannot restore {path}: {error}.") from error


@contextmanager
def _opened_exclusively(path: Path) -> Iterator[sqlite3.Connection]:
    """Opens the file with a lock, since a server running on it would take writes that the copy lacks."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True, timeout=1)) as source:
        source.execute("PRAGMA locking_mode=EXCLUSIVE")
        yield source


def _is_of_this_release(source: sqlite3.Connection, path: Path) -> bool:
    """Returns False for a base of an earlier release, and refuses a later one or any other file."""
    if not source.execute("SELECT 1 FROM sqlite_master WHERE name = 'kb_bug'").fetchone():
        raise BackupError(f"{path} is not a Known Bugs database.")
    applied = set(source.execute("SELECT app, name FROM django_migrations"))
    known = MigrationLoader(None).disk_migrations.keys()
    if applied - known:
        raise BackupError(f"{path} comes from a later release. Upgrade Known Bugs first.")
    return applied == known


@contextmanager
def _migrated_copy(source: sqlite3.Connection, path: Path) -> Iterator[sqlite3.Connection]:
    """Yields a migrated copy.

    Another process migrates it, since this one's default database is PostgreSQL.
    """
    with (
        tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder,
        closing(sqlite3.connect(Path(folder, "kb.sqlite3"))) as copy,
    ):
        source.backup(copy)
        migration = subprocess.run(
            [sys.executable, "-m", "django", "migrate", "--settings=kb.settings", "--skip-checks"],
            env=os.environ | {"KB_DATA_DIR": folder, "DATABASE_URL": "", "KB_REPLICA_URL": ""},
            cwd=Path(__file__).parents[2],
            capture_output=True,
            text=True,
        )
        if migration.returncode:
            cause = migration.stderr.strip().rpartition("\n")[2]
            raise BackupError(f"Cannot bring {path} up to date: {cause}")
        yield copy


def _check_pages(source: sqlite3.Connection, path: Path) -> None:
    """Refuses a damaged file, whose pages would otherwise be copied unread over a sound base."""
    if source.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise BackupError(f"{path} is damaged.")
