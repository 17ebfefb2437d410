"""Grows the open base with copies of its bugs, in minutes where an import would take hours.

A copy has its original's text, date, symptoms and listing, and stands for a bug of another project. In both
indexes, a term that at least one bug in 200 holds stays as it is. A rarer one is renamed, except in a share
of the projects that falls with its rarity to one in 20. So common terms grow as common as the base grows
large, and most rare ones stay rare.

Two things differ from an import. The texts are not renamed, so a grown base shows how fast an answer is, but
not how good. And the matcher's renamed terms, which no paste can hold, are in its counts and profiles but not
in its full-text index, where they would take most of the time to write. That index has lists of the right
lengths, but fewer of them.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Model
from numpy.typing import NDArray

from kb.models import Bug, Symptom
from kb.models.browsing import Listing
from kb.models.locking import BulkWriter
from kb.models.search import SearchEntry
from kb.models.words import WordEntry
from kb.search.index import counts
from kb.search.index.fulltext import spell, unspell
from kb.search.index.profiles import KEY_BITS, ROW, Shelf, keys_of
from kb.search.segments import merge_segments_after
from kb.search.words.fulltext import add_counts

_COMMON_SHARE, _LEAST_KEPT = 1 / 200, 1 / 20
_FULL_TEXT_INDEXES = ("kb_words", "kb_fulltext")


def grow(size: int) -> None:
    bug_ids = list(Bug.objects.order_by("pk").values_list("pk", flat=True))
    indexes = _ErrorIndex(), _WordIndex()
    with _loading():
        for project, present in enumerate(range(len(bug_ids), size, len(bug_ids)), start=1):
            shift, last_id = project * bug_ids[-1], bug_ids[: size - present][-1]
            changes = {"id": f"id + {shift}", "tracker": f"tracker || ' {project}'"}
            moved = {"bug_id": f"bug_id + {shift}", "family": f"family + {shift}"}
            with transaction.atomic():
                _copy_rows(Bug, changes, f"id <= {last_id}")
                _copy_rows(Symptom, moved, f"bug_id <= {last_id}")
                _copy_rows(Listing, moved, f"bug_id <= {last_id}")
                for index in indexes:
                    index.copy(project, shift, last_id)
            print(
                f"{min(present + len(bug_ids), size):,} bugs after {time.process_time():.0f} s of CPU",
                flush=True,
            )
    merge_segments_after(size - len(bug_ids), BulkWriter())


class _ErrorIndex:
    """The matcher's terms are hashes. A copy renames one by flipping the same bits in its key and its id."""

    def __init__(self) -> None:
        self._entries = list(SearchEntry.objects.order_by("pk"))
        keys = [unspell(entry.terms) for entry in self._entries]
        self._key_ends = np.cumsum([len(each) for each in keys])
        self._keys, self._key_places, self._holders = np.unique(
            np.concatenate(keys), return_inverse=True, return_counts=True
        )
        self._rows = np.frombuffer(b"".join(entry.profile for entry in self._entries), ROW)
        self._row_ends = np.cumsum([len(entry.profile) // ROW.itemsize for entry in self._entries])
        self._row_places = self._keys[:-1].searchsorted(keys_of(self._rows["id"], Shelf.TERMS))

    def copy(self, project: int, shift: int, last_id: int) -> None:
        random = np.random.default_rng(project)
        flips = _is_renamed(self._holders, len(self._entries), random) * np.uint32(
            random.integers(1 << KEY_BITS)
        )
        rows = self._rows.copy()
        rows["id"] ^= flips[self._row_places] << (32 - KEY_BITS)
        entries = [entry for entry in self._entries if entry.pk <= last_id]
        keys = (self._keys ^ flips)[self._key_places[: self._key_ends[len(entries) - 1]]]
        kept = np.flatnonzero((flips == 0)[self._key_places])
        kept_keys = np.split(self._keys[self._key_places[kept]], kept.searchsorted(self._key_ends))
        copies = (
            (entry.pk + shift, entry.pk, profile.tobytes(), spell(own_keys))
            for entry, profile, own_keys in zip(
                entries, np.split(rows, self._row_ends), kept_keys, strict=False
            )
        )
        _insert_copies(SearchEntry, {"profile": "bytea", "terms": "text"}, copies)
        counts.record_change([keys], [], sum(not entry.restricted for entry in entries))


class _WordIndex:
    """A label is a term and a digit. A copy renames the term by giving it an ending."""

    def __init__(self) -> None:
        self._entries = list(WordEntry.objects.order_by("key").values_list("pk", "key", "labels"))
        numbers: dict[str, int] = {}
        self._numbers = [
            np.array([numbers.setdefault(label, len(numbers)) for label in labels.split()])
            for *_, labels in self._entries
        ]
        self._labels = np.array(list(numbers), object)
        terms: dict[str, int] = {}
        self._terms = np.array([terms.setdefault(label[:-1], len(terms)) for label in numbers])
        self._holders = np.bincount(self._terms[np.concatenate(self._numbers)])

    def copy(self, project: int, shift: int, last_id: int) -> None:
        is_renamed = _is_renamed(self._holders, len(self._entries), np.random.default_rng(project))
        renamed = np.array([f"{label[:-1]}q{project}q{label[-1]}" for label in self._labels], object)
        labels = np.where(is_renamed[self._terms], renamed, self._labels)
        chosen = [each for each in zip(self._entries, self._numbers, strict=True) if each[0][0] <= last_id]
        copies = (
            (pk + shift, pk, key + shift, " ".join(labels[numbers].tolist()))
            for (pk, key, _), numbers in chosen
        )
        _insert_copies(WordEntry, {"key": "bigint", "labels": "text"}, copies)
        holders = np.bincount(np.concatenate([numbers for _, numbers in chosen]), minlength=len(labels))
        add_counts(dict(sorted(zip(labels.tolist(), holders.tolist(), strict=True))))


def _is_renamed(holders: NDArray[np.intp], bugs: int, random: np.random.Generator) -> NDArray[np.bool_]:
    return random.random(len(holders)) >= np.maximum(holders / (bugs * _COMMON_SHARE), _LEAST_KEPT)


def _copy_rows(model: type[Model], changes: dict[str, str], condition: str) -> None:
    """`changes` has an SQL expression for each column that differs. Without one, a row gets a new id."""
    columns = [str(field.column) for field in model._meta.concrete_fields]
    values = {column: changes.get(column, f'"{column}"') for column in columns}
    if "id" not in changes:
        del values["id"]
    table = model._meta.db_table
    _run(f"""INSERT INTO {table} ("{'", "'.join(values)}")
        SELECT {", ".join(values.values())} FROM {table} WHERE {condition} ORDER BY id""")


def _insert_copies(model: type[Model], types: dict[str, str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row has a new bug's id, its original's id, and a value for each of the columns in `types`.

    They go through a temporary table, since FTS5 starts a new segment for every statement.
    """
    declared = ", ".join(f"{column} {kind}" for column, kind in types.items())
    _run(f"CREATE TEMPORARY TABLE copies (bug_id bigint, original bigint, {declared})")
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy("COPY copies FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO copies VALUES (%s, %s{', %s' * len(types)})", list(rows))
    table, columns = model._meta.db_table, [str(field.column) for field in model._meta.concrete_fields]
    values = [f"{'copies' if column in {'bug_id', *types} else table}.{column}" for column in columns]
    _run(f"""INSERT INTO {table} ({", ".join(columns)}) SELECT {", ".join(values)}
        FROM copies CROSS JOIN {table} WHERE {table}.bug_id = original""")
    _run("DROP TABLE copies")


@contextmanager
def _loading() -> Iterator[None]:
    """Sets the database up for a bulk load, and afterwards leaves it as an import would."""
    if connection.vendor == "sqlite":
        _run("PRAGMA journal_mode = OFF", "PRAGMA synchronous = OFF", "PRAGMA cache_size = -200000")
        yield
        _run("PRAGMA journal_mode = WAL")
        return
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT indexname, indexdef FROM pg_indexes WHERE indexname IN {_FULL_TEXT_INDEXES}")
        indexes = dict(cursor.fetchall())
    _run(*(f"DROP INDEX {name}" for name in indexes))
    yield
    _run(*indexes.values(), *connection.ops.sequence_reset_sql(no_style(), [Bug]), "VACUUM ANALYZE")


def _run(*statements: str) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
