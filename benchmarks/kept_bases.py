"""Bases that are imported once and kept. Each has a folder, and on PostgreSQL a database of that name."""

import json
import time
from collections.abc import Iterable
from pathlib import Path

import psycopg
from psycopg import sql

from benchmarks.labelled import Entry
from benchmarks.serving import run

Settings = dict[str, str]


def settings_for(folder: Path, postgresql: str | None) -> Settings:
    url = f"{postgresql.rpartition('/')[0]}/{folder.name}" if postgresql else f"sqlite:///{folder}/kb.sqlite3"
    return {"KB_DATA_DIR": str(folder), "DATABASE_URL": url}


def create_database(server: str, name: str, template: str = "template1") -> None:
    statement = sql.SQL("CREATE DATABASE {} TEMPLATE {}").format(*map(sql.Identifier, (name, template)))
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(statement)


def imported(bugs: Iterable[Entry], folder: Path, postgresql: str | None = None) -> Settings:
    """Imports the bugs, unless the folder already stands for a base."""
    settings = settings_for(folder, postgresql)
    if not folder.exists():
        if postgresql:
            create_database(postgresql, folder.name)
        run(settings, "migrate")
        lines = list(map(json.dumps, bugs))
        (records := folder / "bugs.jsonl").write_text("\n".join(lines))
        start = time.perf_counter()
        run(settings, "import_bugs", records)
        print(f"Imported {len(lines) / (time.perf_counter() - start):.0f} bugs a second.", flush=True)
        records.unlink()
    return settings
