"""Compares the watches with the bugs that have changed, and publishes what is new as one bulletin."""

from collections.abc import Callable, Collection, Iterator
from datetime import timedelta

from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.utils import timezone

from kb.batches import BATCH, batched
from kb.families import family_ids, members, visible_ties
from kb.faults import skipped_on_error
from kb.models.trackers import Tracker
from kb.models.visibility import Operator, Viewer, sees_restricted
from kb.models.watches import Bulletin, Notice, Watch, WatchBacklog, WatchEvent
from kb.notifications import mail, webhooks
from kb.notifications.watched_facts import WatchedFact, facts_of
from kb.notifications.watches import known_topics, mark_as_known

_MOST_BUGS_OF_EDITS = 200  # A change to more is taken for an import.
# News goes out once no bug has changed for the first time of a pair, and at the latest after the second.
_AFTER_EDITS = timedelta(seconds=5), timedelta(minutes=2)
_AFTER_IMPORT = timedelta(seconds=30), timedelta(hours=1)
_DURING_SYNC = timedelta(minutes=10), timedelta(hours=1)
_NEWS_KEPT_FOR = timedelta(days=90)

FactReader = Callable[[Watch, Viewer], list[WatchedFact]]


def is_waiting() -> bool:
    return WatchBacklog.objects.exists() and Watch.objects.filter(stopped=False).exists()


def review_watches() -> bool:
    """Reviews the changed bugs, and returns whether there were any. It is safe to run twice, even at once."""
    notes = list(WatchBacklog.objects.order_by("pk"))
    if not notes or not _has_settled(notes):
        return False
    changed = {pk for note in notes for pk in note.bug_ids}
    watches = Watch.objects.filter(stopped=False, user__is_active=True)
    if watches.exists():
        changed |= members(visible_ties(changed, Operator()))
        read = _fact_reader(changed)
        for watch in watches.select_related("user", "system").defer("known").order_by("pk"):
            if watch.system or watch.bug_id in changed:
                with skipped_on_error(f"watch {watch.pk}"):
                    _review(watch, read, changed)
    _publish()
    for batch in batched(note.pk for note in notes):
        WatchBacklog.objects.filter(pk__in=batch).delete()
    return True


def _has_settled(notes: list[WatchBacklog]) -> bool:
    """Whether the changes have paused for long enough. Otherwise an import's news would be many messages."""
    now = timezone.now()
    if Tracker.objects.filter(started__gt=now - timedelta(days=1), finished=None).exists():
        lull, longest_wait = _DURING_SYNC
    elif len({pk for note in notes for pk in note.bug_ids}) > _MOST_BUGS_OF_EDITS:
        lull, longest_wait = _AFTER_IMPORT
    else:
        lull, longest_wait = _AFTER_EDITS
    return now - notes[-1].noted >= lull or now - notes[0].noted >= longest_wait


def _fact_reader(changed: Collection[int]) -> FactReader:
    """Returns a function like `facts_of` that reads each subject once, as many people run the same thing."""
    read: dict[object, list[WatchedFact]] = {}

    def facts(watch: Watch, viewer: Viewer) -> list[WatchedFact]:
        subject = tuple(watch.system.setup.values()) if watch.system else (watch.bug_id, watch.version)
        if (key := (subject, sees_restricted(viewer))) not in read:
            read[key] = facts_of(watch, viewer, changed)
        return read[key]

    return facts


def _review(watch: Watch, read: FactReader, changed: Collection[int]) -> None:
    facts = read(watch, watch.user)
    public = set(read(watch, AnonymousUser()) if facts else ())
    _correct_notices(watch, facts, public, changed)
    known = known_topics(watch) if facts else {}
    if not (unknown := [fact for fact in facts if fact.bug_id not in known[fact.topic]]):
        return
    # Notices are saved in batches, with no transaction around them, so that no other writer waits long.
    for batch in batched(_facts_to_announce(unknown, known, watch.user)):
        notices = (
            Notice(
                watch=watch,
                bug_id=fact.bug_id,
                topic=fact.topic,
                event=fact.event,
                version=fact.version,
                restricted=fact not in public,
            )
            for fact in batch
        )
        Notice.objects.bulk_create(notices, ignore_conflicts=True)
    mark_as_known(watch, unknown)


def _correct_notices(
    watch: Watch, facts: list[WatchedFact], public: set[WatchedFact], changed: Collection[int]
) -> None:
    """Take back what has become untrue or hidden, such as a release that a restricted erratum gave."""
    standing = {(fact.bug_id, fact.topic): fact for fact in facts}
    rows = watch.notices.values_list("pk", "bug", "topic", "version", "restricted")
    withdrawn = []
    for pk, bug_id, topic, version, restricted in rows:
        if fact := standing.get((bug_id, topic)):
            if (version, restricted) != (fact.version, fact not in public):
                Notice.objects.filter(pk=pk).update(version=fact.version, restricted=fact not in public)
        elif bug_id in changed:
            withdrawn.append(pk)
    for batch in batched(withdrawn):
        Notice.objects.filter(pk__in=batch).delete()


def _facts_to_announce(
    unknown: list[WatchedFact], known: dict[str, set[int]], viewer: Viewer
) -> Iterator[WatchedFact]:
    """Yields each new fact once for a family of bugs. A bug that is new to the watch gets only one event."""
    families = family_ids(visible_ties({fact.bug_id for fact in unknown}, viewer))
    told = {(topic, family) for topic, ids in known.items() for pk, family in families.items() if pk in ids}
    new_bugs = [fact.bug_id for fact in unknown if fact.event == WatchEvent.NEW_BUG]
    newly_met = {families.get(pk, pk) for pk in new_bugs}
    newly_met -= {family for topic, family in told if topic.startswith(WatchEvent.NEW_BUG)}
    mentioned = set()
    for fact in sorted(unknown, key=lambda fact: WatchEvent.values.index(fact.event)):
        family = families.get(fact.bug_id, fact.bug_id)
        if (fact.topic, family) not in told and not (family in newly_met and family in mentioned):
            told.add((fact.topic, family))
            mentioned.add(family)
            yield fact


def _publish() -> None:
    unpublished = Notice.objects.filter(bulletin=None)
    if not unpublished.exists():
        return
    with transaction.atomic():
        bulletin = Bulletin.objects.create()
        # Of several servers, one wins this update, and the others' bulletins stay empty.
        if unpublished.update(bulletin=bulletin):
            mail.queue_bulletin(bulletin)
            webhooks.queue_bulletin(bulletin)


def forget_old_news() -> bool:
    old = Bulletin.objects.filter(created__lt=timezone.now() - _NEWS_KEPT_FOR)
    if ids := list(Notice.objects.filter(bulletin__in=old).values_list("pk", flat=True)[:BATCH]):
        return bool(Notice.objects.filter(pk__in=ids).delete())
    return old.exists() and bool(old.delete())
