"""Brings in what changed in a tracker since the last run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from django.utils import timezone

from kb.batches import batched
from kb.importing.sync_reader import SyncReader
from kb.importing.unreachable_bugs import withheld_among
from kb.models import AffectedVersion, Bug
from kb.models.signals import sync_failed
from kb.models.trackers import Tracker
from kb.redaction.redact import redact
from kb.sources.client import BEGINNING, Client, TrackedState
from kb.sources.entries import MALFORMED, SourceError, cause_of
from kb.sources.fetch_errors import DeniedError, FetchError
from kb.sources.http import Http
from kb.sources.kinds import synced_kinds
from kb.writing.refiling import refile

_BUGS_BETWEEN_CHECKPOINTS = 25
_RETRIED_EACH_RUN = 100
_RECHECKED_AT_ONCE = 1000
# A tracker's search may show a change this late, and its clock may differ from ours.
_LAG = timedelta(minutes=15)


def sync(tracker: Tracker, *, from_start: bool = False) -> Tracker:
    """Returns the tracker with the run's summary and error. A failed or killed run keeps what it got."""
    started = timezone.now()
    tracker.note(started=started, finished=None, summary="")
    failure = ""
    try:
        _Run(tracker, _connected_client(tracker), started, from_start=from_start).follow()
    except (FetchError, SourceError) as error:
        failure = str(error)
    except MALFORMED as error:
        failure = f"This is not what {tracker.get_kind_display()} answers. {cause_of(error)}"
    tracker.note(finished=timezone.now(), error=redact(failure))
    if problems := tracker.problems:
        sync_failed.send(Tracker, tracker=tracker, error="\n".join(problems))
    return tracker


def _connected_client(tracker: Tracker) -> Client:
    # Going on without the token would hide every private bug's changes, and the run would move past them.
    if tracker.token_variable and not tracker.token:
        raise FetchError(f"The environment variable {tracker.token_variable} is not set.")
    client = synced_kinds()[tracker.kind].client(Http(tracker.address, tracker.token), tracker.query)
    client.connect()
    if client.site.name != tracker.site:
        # Under their old name, the bugs would all come in again. Atlassian's gateway serves many sites under
        # one host, so a bug's address tells whose it is.
        refile(Bug.objects.filter(url__startswith=f"{tracker.address}/"), tracker.site, client.site.name)
    tracker.note(site_name=client.site.name)
    return client


class _Run:
    def __init__(self, tracker: Tracker, client: Client, started: datetime, *, from_start: bool) -> None:
        self._tracker, self._client, self._started, self._from_start = tracker, client, started, from_start
        self._reached = BEGINNING if from_start else tracker.synced_to or BEGINNING
        self._reader = SyncReader(tracker, client)

    def follow(self) -> None:
        try:
            if is_private := self._client.is_private():
                self._reader.withhold(self._reader.bugs)
            if self._client.lists_everything:
                self._read_everything_new()
            else:
                self._read_changes()
            self._save()
            if not is_private:
                self._recheck_some()
            self._notice_releases()
            self._read_due()
        except (FetchError, *MALFORMED):
            self._save()
            raise
        self._save()

    def _save(self) -> None:
        """The checkpoint follows the bugs, so a kill in between only repeats some."""
        self._reader.save()
        self._tracker.note(synced_to=min(self._reached, self._started - _LAG), summary=self._reader.summary)

    def _read_changes(self) -> None:
        latest = None
        for number, row in enumerate(self._client.changes(self._reached), start=1):
            if row.is_wanted or self._reader.bugs.filter(external_id=row.id).exists():
                self._reader.read(row.id, row.time, row.document)
            # A row may be listed out of order, so the checkpoint goes no further than the row before it.
            self._reached = min(latest or self._reached, row.time)
            latest = row.time
            if number % _BUGS_BETWEEN_CHECKPOINTS == 0:
                self._save()
        if latest:
            self._reached = latest + timedelta(seconds=1)

    def _read_everything_new(self) -> None:
        rows = {row.id: row for row in self._client.changes(BEGINNING)}
        known = {} if self._from_start else dict(self._tracker.items.values_list("key", "listed"))
        for keys in batched(known.keys() - rows.keys()):
            self._tracker.items.filter(key__in=keys, is_due=True).delete()
        for new in batched(
            (row for row in rows.values() if known.get(row.id) != row.time), _BUGS_BETWEEN_CHECKPOINTS
        ):
            for row in new:
                self._reader.read(row.id, row.time, row.document)
            self._save()

    def _recheck_some(self) -> None:
        """A bug that is hidden, deleted or no longer fits the query just drops out of the list of changes.

        So each run asks after every stored bug. Where that would take too many requests, they take turns.
        """
        stored = self._reader.bugs.only("external_id", "restricted", "updated", "resolution").order_by("pk")
        unread = [bug for bug in stored if bug.external_id not in self._reader.tried]
        listed = {state.id: state for state in self._client.listed_states()} if unread else {}
        for bugs in batched(bug for bug in unread if bug.external_id in listed):
            self._note_changed(bugs, listed)
        waiting = [bug for bug in unread if bug.external_id not in listed]
        waiting.sort(key=lambda bug: bug.pk <= self._tracker.rechecked_to)
        for bugs in batched(waiting[: self._client.rechecks], _RECHECKED_AT_ONCE):
            states = self._client.states([bug.external_id for bug in bugs])
            self._note_changed(bugs, {state.id: state for state in states})
            self._tracker.note(rechecked_to=bugs[-1].pk)

    def _note_changed(self, bugs: Sequence[Bug], states: Mapping[str, TrackedState]) -> None:
        withheld = set(withheld_among(bugs, self._tracker))
        changed = [bug for bug in bugs if _needs_reading(bug, states.get(bug.external_id), bug in withheld)]
        if changed:
            self._reader.ask_again(bug.external_id for bug in changed)

    def _notice_releases(self) -> None:
        """Notes the bugs whose target has shipped since the last run, or whose release was taken back."""
        kinds = AffectedVersion.Kind
        versions = AffectedVersion.objects.filter(
            bug__in=self._reader.bugs, kind__in=(kinds.TARGETS, kinds.FIXED_IN)
        )
        named = defaultdict(list)
        for bug_id, kind, version in versions.values_list("bug__external_id", "kind", "version"):
            named[self._client.project_of(bug_id)].append((bug_id, kind, version))
        for project, rows in named.items():
            with suppress(DeniedError):
                before, now = set(self._tracker.released.get(project, ())), self._client.released(project)
                moved = {kinds.TARGETS.value: now - before, kinds.FIXED_IN.value: before - now}
                self._reader.ask_again({bug_id for bug_id, kind, version in rows if version in moved[kind]})
                self._tracker.note(released=self._tracker.released | {project: sorted(now)})

    def _read_due(self) -> None:
        """Those that failed before come last and take turns, so that they starve no other."""
        due = self._tracker.items.filter(is_due=True).exclude(tried__gte=self._started)
        items = [*due.filter(tried=None), *due.exclude(tried=None).order_by("tried")[:_RETRIED_EACH_RUN]]
        for some in batched(items, _BUGS_BETWEEN_CHECKPOINTS):
            for item in some:
                self._reader.read(item.key, item.listed)
            self._save()


def _needs_reading(bug: Bug, state: TrackedState | None, is_withheld: bool) -> bool:
    if state is None:
        return not bug.restricted
    # The base keeps times to the millisecond, and some exports to the second.
    is_newer = state.updated and (not bug.updated or state.updated - bug.updated >= timedelta(seconds=1))
    return bool(is_withheld or is_newer or state.resolution not in (None, bug.resolution))
