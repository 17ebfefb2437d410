"""Works out what to store of a batch of records.

Mining and redaction are slow, so a plan is made while other writers go on. A record whose bug
has changed by the time it is stored is planned again.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from kb.editing.symptom_warnings import unmatched_symptoms_note
from kb.importing.id_clashes import IdClash, id_may_be_shared, is_same_bug, is_stored_bug
from kb.importing.preparing import storable
from kb.importing.repeated_records import contradicts, fields_replaced, joined
from kb.importing.stored_keys import under_digest_ids, under_stored_keys
from kb.models import Bug
from kb.models.visibility import Viewer, sees_restricted
from kb.records import BugKey, Record
from kb.sources.entries import MALFORMED, Refusal, TrackerReport, cause_of
from kb.sources.plain.exported import ExportedBug
from kb.writing import records_of
from kb.writing.exported_history import read_edits
from kb.writing.references import bugs_by_key
from kb.writing.rows import heirs_of

_ADMINISTRATORS_ONLY = "Only an administrator can import another base's edits and merges."


class Arrival(NamedTuple):
    file: str
    record: Record
    draft: Record | None = None


class Plan:
    def __init__(
        self,
        arrivals: Sequence[Arrival],
        viewer: Viewer,
        replaces: Callable[[IdClash], bool],
        other_lists: Collection[str],
        taken: Collection[BugKey] = (),
    ) -> None:
        """`other_lists` are the files that earlier batches found to number their bugs differently."""
        self.refusals: list[Refusal | IdClash] = []
        self.early_comments: list[TrackerReport] = []
        self.exported: dict[BugKey, ExportedBug] = {}
        self.other_lists = set(other_lists)
        self.held_back: list[Arrival] = []
        self.taken = set(taken)
        self._overridden: dict[BugKey, list[str]] = {}
        rows = under_digest_ids([arrival.record for arrival in arrivals])
        arrivals = [arrival._replace(record=row) for arrival, row in zip(arrivals, rows, strict=True)]
        self._arrivals, self._viewer, self._replaces = arrivals, viewer, replaces
        self._records: dict[BugKey, Record] = {}

        # The revisions are read first, so that `take` notices a write during any of the reads below.
        self._revisions = _revisions_of({arrival.record.id for arrival in arrivals})
        records = under_stored_keys([arrival.record for arrival in arrivals])
        keys = [record.key for record in records]
        self.bugs = bugs_by_key(keys) if self._revisions else {}
        reported = {
            self.bugs[each.key]
            for each in records
            if isinstance(each, TrackerReport) and each.key in self.bugs
        }
        self._stored = {record.key: record for record in records_of(list(reported))}
        self._hidden = self._hidden_among(keys)
        renamed = (arrival._replace(record=record) for arrival, record in zip(arrivals, records, strict=True))
        for file, group in groupby(renamed, lambda arrival: arrival.file):
            for arrival in self._without_clashes(file, group):
                if arrival.record.key not in self.taken:
                    self._add(arrival.record, arrival.draft)
        self.records = list(self._records.values())

    def take(self, count: int) -> list[Record]:
        """The next records to store, which leave `records`. Call it while holding the writer's lock."""
        records, self.records = self.records[:count], self.records[count:]
        ids = {record.id for record in records}
        revisions = _revisions_of(ids)
        if outdated := {each for each in ids if revisions.get(each) != self._revisions.get(each)}:
            records = [record for record in records if record.id not in outdated] + self._renewed(outdated)
        self.taken.update(record.key for record in records)
        return records

    def warnings_about(self, record: Record) -> list[str]:
        warnings = []
        if fields := ", ".join(self._overridden.get(record.key, ())):
            warnings.append(f"This import gives the bug twice, and the later record replaces its {fields}.")
        symptoms = [each for each in record.symptoms if not each.restricted or sees_restricted(self._viewer)]
        if unmatched := unmatched_symptoms_note(symptoms, record.body):
            warnings.append(unmatched)
        return warnings

    def _renewed(self, ids: set[str]) -> list[Record]:
        """The records with these ids, from the bugs as they are now."""
        arrivals = [arrival for arrival in self._arrivals if arrival.record.id in ids]
        plan = Plan(arrivals, self._viewer, self._replaces, self.other_lists, self.taken)
        self.records = [record for record in self.records if record.id not in ids]
        self.refusals += [each for each in plan.refusals if each not in self.refusals]
        self.held_back += [each for each in plan.held_back if each not in self.held_back]
        self.early_comments += plan.early_comments
        self.bugs |= plan.bugs
        self.exported |= plan.exported
        return plan.records

    def _hidden_among(self, keys: Sequence[BugKey]) -> set[BugKey]:
        if sees_restricted(self._viewer):
            return set()
        bug_ids = {key: bug.pk for key, bug in self.bugs.items()} | heirs_of(keys)
        visible = Bug.objects.visible_to(self._viewer).filter(pk__in=bug_ids.values()).in_bulk()
        return {key for key, bug_id in bug_ids.items() if bug_id not in visible}

    def _without_clashes(self, file: str, arrivals: Iterable[Arrival]) -> list[Arrival]:
        """If most of a file's known ids clash, it is another list, and its other rows must not mix in."""
        firsts: dict[BugKey, Record] = {}
        accepted, agreeing, clashing = [], 0, 0
        for arrival in arrivals:
            record = arrival.record
            first = firsts.setdefault(record.key, record)
            if record.key in self._hidden:
                self._refuse(record, "Your account may not change this bug.")
            elif contradicts(record, first):
                kept, left_out = first.title[:100], record.title[:100]
                cause = f"“{kept}” has the id {record.id} too, so “{left_out}” was left out."
                self.refusals.append(Refusal(file, cause))
            elif (clash := self._clash(file, record)) and not self._replaces(clash):
                self.refusals.append(clash)
                clashing += 1
            else:
                accepted.append(arrival)
                agreeing += record.key in self.bugs or record.key in self._records
        if clashing > agreeing:
            self.other_lists.add(file)
        if file not in self.other_lists:
            return accepted
        self.held_back += [each for each in accepted if id_may_be_shared(each.record)]
        return [each for each in accepted if not id_may_be_shared(each.record)]

    def _clash(self, file: str, record: Record) -> IdClash | None:
        if not id_may_be_shared(record):
            return None
        if earlier := self._records.get(record.key):
            return None if is_same_bug(record, earlier) else IdClash(file, record, earlier.title, None)
        bug = self.bugs.get(record.key)
        return IdClash(file, record, bug.title, bug) if bug and not is_stored_bug(record, bug) else None

    def _add(self, record: Record, draft: Record | None) -> None:
        earlier = self._records.get(record.key)
        before = earlier or self._stored.get(record.key)
        if isinstance(record, TrackerReport) and not (record.title or before):
            self.early_comments.append(record)
            return
        try:
            if isinstance(record, ExportedBug):
                self._add_past(record)
            if before or not draft or draft.key != record.key:
                draft = storable(record, before)
            self._records[record.key] = joined(earlier, draft)
            if earlier and not isinstance(record, TrackerReport):
                self._overridden[record.key] = fields_replaced(earlier, draft)
        except MALFORMED as error:
            self._refuse(record, cause_of(error))

    def _add_past(self, exported: ExportedBug) -> None:
        """Only administrators import edits, since one can remove hidden facts in another person's name."""
        if self._viewer.has_perm("kb.administer"):
            read_edits(exported)
            self.exported[exported.key] = exported
        else:
            self._refuse(exported, f"{_ADMINISTRATORS_ONLY} The bug comes without them.")

    def _refuse(self, record: Record, cause: str) -> None:
        self.refusals.append(Refusal(" ".join(record.key), cause))


def _revisions_of(ids: set[str]) -> dict[str, set[tuple[int, int]]]:
    """Of every bug that has one of these ids, in any tracker."""
    revisions = defaultdict(set)
    for bug_id, pk, revision in Bug.objects.filter(external_id__in=ids).values_list(
        "external_id", "pk", "revision"
    ):
        revisions[bug_id].add((pk, revision))
    return revisions
