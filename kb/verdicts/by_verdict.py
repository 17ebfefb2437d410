"""Conditions on listings that select bugs by their verdict, read from the stored spans."""

from collections.abc import Callable, Collection
from enum import StrEnum

from django.core.exceptions import EmptyResultSet
from django.db.models import Case, Exists, OuterRef, Q, When
from django.db.models.expressions import RawSQL

from kb.models.browsing import NamedVersion, VersionSpan
from kb.models.prepared import listed
from kb.verdicts.meanings import VersionMeaning
from kb.verdicts.releases import ProductReleases, bounds_of_release
from kb.verdicts.version_records import lane_name
from kb.versions import Version
from kb.versions.spans import BRANCHES, RELEASES, SEVERAL_BRANCHES
from kb.versions.verdict import KNOWN_ISSUE, Exposure

_NOTHING = Q(pk__in=[])


class UpgradeEffect(StrEnum):
    """What an upgrade does to a bug."""

    NEW = "new"  # Only the new version has the bug.
    REMAINS = "remains"  # Both versions have it.
    UNCLEAR = "unclear"  # The old version has it, and the new one may.
    LEFT = "left"  # The old version has it, and the new one is known not to.


MET_AFTERWARDS = (UpgradeEffect.NEW, UpgradeEffect.REMAINS)


Selector = Callable[[Collection[VersionMeaning], Collection[Exposure]], Q]


def affecting(meanings: Collection[VersionMeaning], exposures: Collection[Exposure] = KNOWN_ISSUE) -> Q:
    """A filter for a version's known issues.

    Those of a branch are the known issues of any of its releases.
    """
    return _any_of(meanings, lambda meaning: spans_at(meaning, exposures))


def on_branch(meanings: Collection[VersionMeaning], exposures: Collection[Exposure] = KNOWN_ISSUE) -> Q:
    """A filter for the known issues of any build of a version's branch, pre-releases and nightlies too."""

    def spans(meaning: VersionMeaning) -> Q:
        line = meaning.version.branch.line
        return _overlapping(meaning.schemes, BRANCHES, line, line) & Q(exposure__in=exposures)

    return _any_of(meanings, spans)


def certainty(select: Selector, meanings: Collection[VersionMeaning]) -> Case:
    """For each of the bugs that `select` gives, the surest Exposure that makes it a known issue.

    It is given as its place in KNOWN_ISSUE.
    """
    surer = (Exposure.RECORDED, Exposure.CONFIGURATION)
    cases = (When(select(meanings, [each]), then=KNOWN_ISSUE.index(each)) for each in surer)
    return Case(*cases, default=KNOWN_ISSUE.index(Exposure.INFERRED))


def fixed_in(version: Version) -> Q:
    """A filter for the bugs whose record says that this release, or one of this branch, fixed them."""
    first, last = bounds_of_release(version)
    named = NamedVersion.objects.filter(ships_fix=True, key__gte=first.key, key__lte=last.key)
    return Q(record__in=named.values("record"))


def upgrade_effects(releases: ProductReleases, before: Version, after: Version) -> dict[UpgradeEffect, Q]:
    """A filter for the bugs of each effect. Only a bug that is known to be gone counts as left behind."""
    had, has = (
        _records(spans_at(VersionMeaning(each, [releases.scheme]), KNOWN_ISSUE)) for each in (before, after)
    )
    left = _records(_freeing(releases, after) & Q(record__in=listed(had - has)))
    records = {
        UpgradeEffect.NEW: has - had,
        UpgradeEffect.REMAINS: has & had,
        UpgradeEffect.UNCLEAR: had - has - left,
        UpgradeEffect.LEFT: left,
    }
    return {
        effect: Q(record__in=listed(sorted(each))) if each else _NOTHING for effect, each in records.items()
    }


def _records(spans: Q) -> set[int]:
    return set(VersionSpan.objects.filter(spans).values_list("record", flat=True))


def newly_met(scheme: str, before: Version, after: Version) -> Q:
    """A filter for the bugs whose UpgradeEffect is NEW. It costs little when they are few."""
    had, has = (spans_at(VersionMeaning(each, [scheme]), KNOWN_ISSUE) for each in (before, after))
    spans = VersionSpan.objects.filter(has)
    if not (before.stream or after.stream) and before.key < after.key:
        spans = spans.filter(start__gt=before.key)
    earlier = VersionSpan.objects.filter(had, record=OuterRef("record"))
    return Q(record__in=spans.filter(~Exists(earlier)).values("record"))


def _freeing(releases: ProductReleases, version: Version) -> Q:
    """A condition on spans: those by which this release, or all this branch, is fixed or not affected."""
    inheritance = releases.dates.inheritance(version)
    inherited, missed = ([fix for fix in inheritance if inheritance[fix] is it] for it in (True, False))
    is_free = (Q(exposure=Exposure.FREE) & ~Q(rests_on__in=missed)) | Q(rests_on__in=inherited)
    # The span at a branch's own key holds the verdict that all its releases share.
    spans = _overlapping([releases.scheme], version.stream, version, version)
    if version.is_package:
        spans |= _overlapping([releases.scheme], RELEASES, version.stand_in, version.stand_in) & lacking_lane(
            [releases.scheme], version.stream
        )
    return spans & is_free


def spans_at(meaning: VersionMeaning, exposures: Collection[Exposure]) -> Q:
    """A condition on spans: those that give the version one of these exposures."""
    version, schemes, _ = meaning
    first, last = (
        (version.branch.first_release, version.branch.last_release) if version.is_line else (version, version)
    )
    spans = _overlapping(schemes, version.stream, first, last) & Q(exposure__in=exposures)
    if not version.stream:
        return spans
    # A record that has no build of this stream is judged by the stand-in, and then only by inference.
    borrowed = {*exposures} - {Exposure.RECORDED} | (
        {Exposure.RECORDED} if Exposure.INFERRED in exposures else set()
    )
    stand_in = _overlapping(schemes, RELEASES, version.stand_in, version.stand_in) & Q(
        exposure__in=sorted(borrowed)
    )
    return spans | (stand_in & lacking_lane(schemes, version.stream))


def lacking_lane(schemes: list[str], stream: str) -> Q:
    """A condition on spans: those of the records that name no build of this stream."""
    own = VersionSpan.objects.filter(lane__in=[lane_name(scheme, stream) for scheme in schemes])
    return ~Q(record__in=own.values("record"))


def _overlapping(schemes: list[str], lane: str, first: Version, last: Version) -> Q:
    """A condition on spans: those that hold anything from `first` to `last`, which share a branch."""
    lanes = [lane_name(scheme, lane) for scheme in schemes]
    branches = [first.branch.line.key, SEVERAL_BRANCHES]
    return Q(lane__in=lanes, branch__in=branches, start__lte=last.key, end__gt=first.key)


def _any_of(meanings: Collection[VersionMeaning], spans: Callable[[VersionMeaning], Q]) -> Q:
    """The listings that have a span for any meaning. Meanings that apply to all share one subquery."""
    general = Q(_NOTHING, *(spans(each) for each in meanings if not each.listings), _connector=Q.OR)
    particular = (each.listings & _with_span(spans(each)) for each in meanings if each.listings)
    return Q(_with_span(general), *particular, _connector=Q.OR)


def _with_span(spans: Q) -> Q:
    """The listings that have such a span.

    The subquery is given as its SQL, since the ORM would copy and compile it anew for each query of a page.
    """
    records = VersionSpan.objects.filter(spans).values("record")
    try:
        return Q(record__in=RawSQL(*records.query.get_compiler(records.db).as_sql()))
    except EmptyResultSet:
        return _NOTHING
