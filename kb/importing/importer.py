"""Stores what sources yield, a batch at a time."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from django.db import transaction

from kb.importing.batching import Batch, Shared, advisories_in, batches_of, shared_in
from kb.importing.id_clashes import IdClash
from kb.importing.likely_duplicates import find_likely_duplicate
from kb.importing.markdown_pages import with_pages_as_records
from kb.importing.planning import Arrival, Plan
from kb.importing.preparing import Preparation, prepared
from kb.importing.results import Imported, Result, SavedBug, Totals
from kb.models import Bug, Erratum
from kb.models.locking import BulkWriter
from kb.models.visibility import Operator, Viewer
from kb.records import Advisory, BugKey, ProductRecord, Record
from kb.search.analyses import Analyses
from kb.search.segments import merge_segments_after
from kb.sources.addresses import is_digest
from kb.sources.entries import Changelog, Entry, Refusal, TrackerReport
from kb.sources.files import FileStart
from kb.writing import Author, Outcome, merge, store_advisory
from kb.writing.corrected_notes import apply_corrections
from kb.writing.exported_history import adopt_past
from kb.writing.products import NameTakenError, apply_release_notes, store_platform, store_product
from kb.writing.visible import hidden_errata
from kb.writing.writer import store_cleaned


@dataclass
class Importer:
    author: Author
    viewer: Viewer = field(default_factory=Operator)
    dry_run: bool = False
    shows: int = 0
    """How many bugs of each outcome to read back."""
    merges: Callable[[Imported], bool] = lambda result: False
    """Whether to merge this report into its likely duplicate."""
    replaces: Callable[[IdClash], bool] = lambda clash: False
    totals: Totals = field(default_factory=Totals, init=False)
    _writer: BulkWriter = field(default_factory=BulkWriter, init=False)
    _shown: Counter[Outcome] = field(default_factory=Counter, init=False)
    _early_comments: list[TrackerReport] = field(default_factory=list, init=False)
    _not_kept: set[BugKey] = field(default_factory=set, init=False)
    _other_lists: set[str] = field(default_factory=set, init=False)
    _held_back: Counter[str] = field(default_factory=Counter, init=False)

    def run(self, entries: Iterable[Entry | FileStart]) -> Iterator[Result]:
        """Nothing is stored until the results are asked for."""
        for result in self._results(entries):
            self.totals.count(result)
            yield result

    def _results(self, entries: Iterable[Entry | FileStart]) -> Iterator[Result]:
        for batch, preparation in prepared(batches_of(with_pages_as_records(entries, self.viewer))):
            yield from self._import(batch, preparation)
        # A file of comments may come before the file with their bugs.
        early, self._early_comments = self._early_comments, []
        for batch in batches_of(early):
            yield from self._import(batch, Preparation({}, Analyses()))
        absent, self._early_comments = {report.key for report in self._early_comments} - self._not_kept, []
        for key in sorted(absent):
            yield Refusal(" ".join(key), "Only comments were given, for a bug that is not in the base.")
        held_back, self._held_back = self._held_back, Counter()
        for file, count in held_back.items():
            self.totals.refused += count - 1
            yield Refusal(
                file, f"It seems to be another list, so its other bugs were left out too: {count:,}."
            )
        if not self.dry_run:
            written = self.totals.bugs[Outcome.CREATED] + self.totals.bugs[Outcome.UPDATED]
            merge_segments_after(written, self._writer)

    def _import(self, batch: Batch, preparation: Preparation) -> list[Result]:
        """A batch is planned as a whole, so that the result does not depend on the turns that store it."""
        entries = [entry for _, entry in batch]
        arrivals = [
            Arrival(file, entry, preparation.drafts.get(place))
            for place, (file, entry) in enumerate(batch)
            if isinstance(entry, Record)
        ]
        plan = Plan(arrivals, self.viewer, self.replaces, self._other_lists)
        duplicates = {
            each.key: find_likely_duplicate(each, self.viewer) for each in plan.records if is_digest(each.id)
        }
        refusals: list[Result] = [entry for entry in entries if isinstance(entry, Refusal)]
        shared: list[Result] | None = None
        stored: list[Result] = []
        advisories = deque(advisories_in(entries))
        while shared is None or plan.records or advisories:
            with self._writer.turn(min(len(plan.records), self._writer.slice)):
                # These come first, since aliases and schemes decide how bugs are stored.
                if shared is None or self.dry_run:
                    shared = [self._store_shared(each) for each in shared_in(entries)]
                    shared += self._bugs_fixed_by(shared, plan)
                records = plan.take(self._writer.slice)
                stored += self._store_bugs(records, plan, duplicates, preparation.analyses)
                if not plan.records:
                    stored += self._store_advisories(advisories)
                if self.dry_run:
                    transaction.set_rollback(True)
        if self.dry_run:
            self._not_kept |= plan.taken
        self._early_comments += plan.early_comments
        self._other_lists = plan.other_lists
        self._held_back.update(arrival.file for arrival in plan.held_back)
        return [*refusals, *shared, *stored, *plan.refusals]

    def _store_bugs(
        self, records: list[Record], plan: Plan, duplicates: dict[BugKey, Bug | None], analyses: Analyses
    ) -> Iterator[Imported]:
        for key in {record.key for record in records} & plan.exported.keys() & plan.bugs.keys():
            adopt_past(plan.bugs[key], plan.exported[key], is_new=False)
        stored = store_cleaned(records, self.author, analyses)
        for record, (bug, outcome) in zip(records, stored, strict=True):
            if outcome == Outcome.CREATED and record.key in plan.exported:
                adopt_past(bug, plan.exported[record.key], is_new=True)
            duplicate = duplicates.get(record.key) if bug.key == record.key else None
            # That bug may itself have been merged away since it was found.
            is_there = duplicate and Bug.objects.visible_to(self.viewer).filter(pk=duplicate.pk).exists()
            result = Imported(record, outcome, bug, duplicate if is_there else None)
            result.warnings = plan.warnings_about(record)
            if result.likely_duplicate and self.merges(result):
                bug, result.outcome = merge(result.likely_duplicate, bug, self.author)
                result.bug = bug
            self._show(result, bug)
            yield result

    def _store_shared(self, record: Shared) -> Result:
        try:
            return Imported(
                record, store_product(record) if isinstance(record, ProductRecord) else store_platform(record)
            )
        except NameTakenError as error:
            return Refusal(record.name, str(error))

    def _bugs_fixed_by(self, shared: list[Result], plan: Plan) -> list[Imported]:
        """The stored bugs to which a changelog gives a fixed version, or from which it takes one back.

        Those in the plan get theirs later.
        """
        known = [each.knowledge for each in shared if isinstance(each, Imported)]
        releases = [release for each in known if isinstance(each, ProductRecord) for release in each.releases]
        changed = apply_corrections([each for each in known if isinstance(each, Changelog)], self.author)
        changed += apply_release_notes(releases, self.author, {record.key for record in plan.records})
        bugs = list(Bug.objects.visible_to(self.viewer).filter(pk__in=changed)) if changed else []
        results = [
            Imported(Record(id=bug.external_id, tracker=bug.tracker, title=bug.title), Outcome.UPDATED, bug)
            for bug in bugs
        ]
        for result, bug in zip(results, bugs, strict=True):
            self._show(result, bug)
        return results

    def _show(self, result: Imported, bug: Bug) -> None:
        self._shown[result.outcome] += 1
        if self.shows and (result.likely_duplicate or self._shown[result.outcome] <= self.shows):
            result.saved = SavedBug.of(bug, result.outcome, self.viewer)

    def _store_advisories(self, waiting: deque[Advisory]) -> Iterator[Result]:
        """As many as this turn has time for, and at least one."""
        while waiting:
            advisory = waiting.popleft()
            if hidden_errata([advisory.name], self.viewer):
                yield Refusal(advisory.name, "Your account may not change this erratum.")
                continue
            is_new = not Erratum.objects.named(advisory.name).exists()
            outcome = store_advisory(advisory, self.author)
            yield Imported(advisory, Outcome.CREATED if is_new else outcome)
            if not self._writer.has_time:
                break
