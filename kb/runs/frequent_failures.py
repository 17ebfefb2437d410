"""Tells the webhooks, once for each group, of an unknown failure that is new and keeps coming."""

from django.contrib.auth.models import AnonymousUser
from django.db import transaction

from kb.models.deliveries import AnnouncedFailure, TeamEvent
from kb.models.runs import Excerpt, Occurrence
from kb.notifications import announcements, webhooks
from kb.runs import inbox, rematching
from kb.runs.periods import first_day

_DAYS, _RUNS = 7, 5


def announce_frequent_failures() -> bool:
    """Announces the groups that have just become frequent, and returns whether there were any.

    It waits for grouping and rematching to finish, since those may yet explain a failure.
    """
    if not webhooks.subscribed_to(TeamEvent.UNKNOWN_FAILURE) or rematching.is_behind():
        return False
    since = first_day(_DAYS)
    frequent = [tally for tally in inbox.unexplained_tallies(AnonymousUser(), since) if tally.runs >= _RUNS]
    earlier = Occurrence.objects.visible_to(AnonymousUser()).filter(day__lt=since, harmless=False)
    new = [
        tally
        for tally in frequent
        if not (alike := inbox.excerpts_in_groups([tally.group])).filter(announcement__isnull=False).exists()
        and not alike.filter(group=None).exists()
        and not earlier.filter(excerpt__in=alike).exists()
    ]
    if not new:
        return False
    excerpts = Excerpt.objects.only("headline").in_bulk([tally.excerpt_id for tally in new])
    with transaction.atomic():
        # When several servers do this at once, only the one that creates the row announces the group.
        if ours := [each for each in new if AnnouncedFailure.objects.get_or_create(excerpt_id=each.group)[1]]:
            announcements.announce_unknown_failures([(excerpts[each.excerpt_id], each.runs) for each in ours])
    return bool(ours)
