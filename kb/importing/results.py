"""What an import did with each entry, and in all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from kb.answers.details import details_of
from kb.editing.bugs import record_for
from kb.editing.history import Revision, revisions
from kb.importing.id_clashes import IdClash
from kb.models import Bug
from kb.models.visibility import Viewer
from kb.records import Advisory, ProductRecord, Record
from kb.report.schema import BugDetails
from kb.sources.entries import Knowledge, Refusal
from kb.writing import Outcome


class SavedBug(NamedTuple):
    """A bug as its page and its history show it after the import."""

    record: Record
    details: BugDetails
    changes: list[Revision]

    @classmethod
    def of(cls, bug: Bug, outcome: Outcome, viewer: Viewer) -> Self:
        latest = bug.changes.visible_to(viewer).filter(revision=bug.revision)
        changes = revisions(latest) if outcome in (Outcome.UPDATED, Outcome.MERGED) else []
        return cls(record_for(bug, viewer), details_of([bug], viewer)[bug.pk], changes)


@dataclass
class Imported:
    knowledge: Knowledge
    outcome: Outcome
    bug: Bug | None = None
    likely_duplicate: Bug | None = None
    """For a report without an id, a bug that seems to be the same one."""
    saved: SavedBug | None = None
    warnings: Sequence[str] = ()
    """What was stored, but perhaps not as the person expects."""

    @property
    def offer(self) -> str:
        """Names both bugs of an offer to merge, so that consent is not applied to another pair."""
        return (
            f"{self.knowledge.id}:{self.likely_duplicate.pk}"
            if self.likely_duplicate and isinstance(self.knowledge, Record)
            else ""
        )


Result = Imported | Refusal | IdClash


@dataclass
class Totals:
    bugs: Counter[Outcome] = field(default_factory=Counter)
    errata: Counter[Outcome] = field(default_factory=Counter)
    releases: int = 0
    refused: int = 0

    def count(self, result: Result) -> None:
        if not isinstance(result, Imported):
            self.refused += 1
        elif isinstance(result.knowledge, Record | Advisory):
            (self.bugs if result.bug else self.errata)[result.outcome] += 1
        elif isinstance(result.knowledge, ProductRecord):
            self.releases += len(result.knowledge.releases)

    def __str__(self) -> str:
        """For example: Bugs: 3 created, 1 unchanged. Refused: 2."""
        sentences = [
            f"{name}: {', '.join(f'{counts[each]:,} {each}' for each in Outcome if counts[each])}."
            for name, counts in (("Bugs", self.bugs), ("Errata", self.errata))
            if counts
        ]
        if self.releases:
            sentences.append(f"Releases: {self.releases:,}.")
        if self.refused:
            sentences.append(f"Refused: {self.refused:,}.")
        return " ".join(sentences) or "No bugs or errata."
