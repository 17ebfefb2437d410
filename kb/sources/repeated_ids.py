"""Keeps the second of two records with one id in a file from silently overwriting the first."""

from array import array
from datetime import datetime
from typing import NamedTuple

from kb.records import BugKey, Record
from kb.sources.addresses import is_digest
from kb.sources.entries import Entry, Refusal

_FIELDS = tuple(Record.model_fields)
_EMPTY = 0


class _Kept(NamedTuple):
    number: int
    hashes: "array[int]"
    updated: datetime | None


class RepeatedIds:
    """Remembers one file's records by id.

    It holds only hashes of their fields, as the file may be any size.
    """

    def __init__(self, file: str, unit: str) -> None:
        """`unit` is what the file's places are called, such as "line"."""
        self._file, self._unit = file, unit
        self._kept: dict[BugKey, _Kept] = {}

    def checked(self, record: Record, number: int) -> Entry:
        """The record, or a refusal if it would replace a value of an earlier one and is not newer."""
        hashes = array("I", [_hash_of(getattr(record, name)) for name in _FIELDS])
        if not (kept := self._kept.get(record.key)):
            self._kept[record.key] = _Kept(number, hashes, record.updated)
            return record
        stated = [place for place, name in enumerate(_FIELDS) if name in record.model_fields_set]
        is_newer = record.updated and kept.updated and record.updated > kept.updated
        if is_newer or all(kept.hashes[place] in (_EMPTY, hashes[place]) for place in stated):
            for place in stated:
                kept.hashes[place] = hashes[place]
            if record.updated not in (None, kept.updated):
                self._kept[record.key] = _Kept(number, kept.hashes, record.updated)
            return record
        first = f"{self._unit.capitalize()} {kept.number}"
        cause = (
            f"{first} has the same title and description, and was kept. Give each bug an id."
            if is_digest(record.id)
            else f"{first} has the id {record.id} too, so “{record.title[:100]}” was left out. "
            "Give each bug its own id."
        )
        return Refusal(f"{self._file}, {self._unit} {number}", cause)


def _hash_of(value: object) -> int:
    return hash(value) & 0xFFFFFFFF | 1 if value else _EMPTY
