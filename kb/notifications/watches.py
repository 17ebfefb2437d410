"""Starts and stops watches, and keeps what each of them already knows."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from kb.models import Bug, User
from kb.models.visibility import sees_restricted
from kb.models.watches import Notice, System, Watch
from kb.notifications.watched_facts import WatchedFact, facts_of


def watched_bugs(user: User) -> QuerySet[Watch]:
    watches = user.watches.filter(stopped=False, bug__isnull=False).defer("known")
    return watches if sees_restricted(user) else watches.filter(bug__restricted=False)


def watch_bug(user: User, bug: Bug, version: str = "") -> Watch:
    return _start(Watch(user=user, bug=bug, version=version))


def watch_system(system: System) -> Watch:
    """Starts watching a system. Call it again when that changes, so that its present issues are no news."""
    return _start(Watch(user=system.owner, system=system))


def _start(draft: Watch) -> Watch:
    running = Watch.objects.filter(user=draft.user, bug=draft.bug, version=draft.version, stopped=False)
    if draft.bug and (watch := running.first()):
        return watch  # Starting it again would swallow the news that is on its way.
    facts = facts_of(draft, draft.user)
    with transaction.atomic():
        watch, _ = Watch.objects.update_or_create(
            user=draft.user,
            bug=draft.bug,
            system=draft.system,
            defaults={"version": draft.version, "stopped": False},
        )
        mark_as_known(watch, facts)
    return watch


def stop(watches: QuerySet[Watch]) -> None:
    watches.update(stopped=True)


def known_topics(watch: Watch) -> dict[str, set[int]]:
    return defaultdict(set, {topic: set(bug_ids) for topic, bug_ids in watch.known.items()})


def mark_as_known(watch: Watch, facts: Iterable[WatchedFact]) -> None:
    """Notes that the watch knows these facts. It never forgets, so a fact that returns is not told again."""
    _add_known(watch.pk, [(fact.topic, fact.bug_id) for fact in facts])


@transaction.atomic
def _add_known(watch_id: int, entries: Iterable[tuple[str, int]]) -> None:
    row = Watch.objects.filter(pk=watch_id)
    if watch := row.select_for_update().first():
        known = known_topics(watch)
        for topic, bug_id in entries:
            known[topic].add(bug_id)
        row.update(known={topic: sorted(bug_ids) for topic, bug_ids in known.items()})


def follow_merge(kept: Bug, absorbed: Bug) -> None:
    """The kept bug takes over the other's watches and notices, and all that is known of it."""
    for watch in Watch.objects.filter(bug=absorbed):
        if existing := kept.watches.filter(user=watch.user_id).first():
            _merge_watches(existing, watch)
    absorbed.watches.update(bug=kept)
    for watch in Watch.objects.filter(known__icontains=str(absorbed.pk)).iterator():
        _add_known(watch.pk, [(topic, kept.pk) for topic, ids in watch.known.items() if absorbed.pk in ids])
    for notice in absorbed.notices.all():
        if not kept.notices.filter(watch=notice.watch_id, topic=notice.topic).exists():
            Notice.objects.filter(pk=notice.pk).update(bug=kept)


def _merge_watches(kept: Watch, absorbed: Watch) -> None:
    if not absorbed.stopped:
        version = absorbed.version if kept.stopped or kept.version == absorbed.version else ""
        Watch.objects.filter(pk=kept.pk).update(stopped=False, version=version)
    _add_known(kept.pk, [(topic, pk) for topic, bug_ids in absorbed.known.items() for pk in bug_ids])
    absorbed.delete()
