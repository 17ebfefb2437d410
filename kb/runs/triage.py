"""Turns a group of unexplained failures into a bug, or into a symptom of one."""

from collections import Counter

from django.utils.text import Truncator

from kb.editing.bugs import add_symptom, create_bug
from kb.editing.links import find_bug
from kb.editing.refusals import RefusedError
from kb.models import Bug, User
from kb.models.locking import one_writer
from kb.models.runs import Excerpt, Target
from kb.models.visibility import Viewer
from kb.records import Record, SymptomRecord
from kb.runs import excerpts, inbox
from kb.search.lookup import match_errors
from kb.search.matches import Confidence, Match
from kb.versions import sort_key

_RUNS_READ = 1000
_TITLE_LENGTH = 150


def likely_bugs(excerpt: Excerpt, viewer: Viewer) -> list[Match]:
    """Returns the known and similar bugs of an excerpt.

    There are none if the excerpt says too little, since it could not then be made a symptom of one bug.
    """
    answer = match_errors(excerpt.text, viewer, limit=3)
    if any(failure.needs_more_log for failure in answer.failures):
        return []
    return [each for each in answer.matches if each.confidence != Confidence.WEAK]


def add_as_bug(excerpt: Excerpt, user: User) -> tuple[Bug, bool]:
    """Creates a bug from the excerpt, unless a known bug matches by now.

    Returns it, and whether it is new.
    """
    with one_writer():
        for each in likely_bugs(excerpt, user):
            if each.confidence == Confidence.KNOWN:
                excerpts.queue_rematch(inbox.same_group_as(excerpt))
                return each.bug, False
        return create_bug(_draft(excerpt, user), user), True


def attach(excerpt: Excerpt, bug_name: str, user: User) -> Bug:
    """Makes the excerpt a symptom of the bug with that id or address. Raises RefusedError."""
    tracker, external_id = find_bug(bug_name, Bug(), user)
    if not (bug := Bug.objects.visible_to(user).filter(tracker=tracker, external_id=external_id).first()):
        raise RefusedError("That bug is not in the base. Import it first.")
    return add_symptom(bug, excerpt.text, user).bug


def _draft(excerpt: Excerpt, user: User) -> Record:
    """Returns the new bug's record.

    It affects the earliest build of each branch where the failure was seen.
    """
    latest = inbox.occurrences_of(excerpt, user).order_by("-day")[:_RUNS_READ]
    targets = Target.objects.filter(pk__in=set(latest.values_list("run__target", flat=True)))
    products = Counter(target.product for target in targets if target.product)
    product = products.most_common(1)[0][0] if products else ""
    earliest: dict[str, str] = {}
    for target in sorted(targets, key=lambda each: sort_key(each.build)):
        if target.branch and target.product in (product, ""):
            earliest.setdefault(target.branch, target.build)
    return Record(
        id="draft",
        title=Truncator(excerpt.headline or excerpt.text).chars(_TITLE_LENGTH),
        symptoms=(SymptomRecord(text=excerpt.text),),
        product=product,
        affects=tuple(earliest.values()),
        platforms=tuple(sorted({target.platform for target in targets} - {""})),
    )
