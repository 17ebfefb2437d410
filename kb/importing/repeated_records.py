"""What becomes of two records with one key in one batch."""

from kb.importing.id_clashes import is_same_bug
from kb.records import Record
from kb.sources.addresses import is_digest
from kb.sources.entries import TrackerReport


def contradicts(record: Record, first: Record) -> bool:
    """A file may hold several versions of one bug, but not two bugs with one id."""
    is_plain = not (
        isinstance(record, TrackerReport) or isinstance(first, TrackerReport) or is_digest(record.id)
    )
    return is_plain and record is not first and not is_same_bug(record, first)


def fields_replaced(earlier: Record, later: Record) -> list[str]:
    stated = (name for name in Record.model_fields if name in later.model_fields_set - {"restricted"})
    return [
        name for name in stated if getattr(earlier, name) and getattr(earlier, name) != getattr(later, name)
    ]


def joined(earlier: Record | None, later: Record) -> Record:
    """Joins two records of one bug in a batch, with the result that two batches would give."""
    if not earlier:
        return later
    stated = {name: getattr(later, name) for name in later.model_fields_set}
    return earlier.but(**stated | {"restricted": earlier.restricted or later.restricted})
