"""What a page says about a bug's versions, and about upgrades."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from operator import attrgetter
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from kb.answers.version_advice import check_version
from kb.browsing.upgrades import UpgradeOption, UpgradePlan
from kb.browsing.vocabulary import HIDDEN
from kb.models import Bug
from kb.templatetags.answers import tone
from kb.verdicts.releases import ProductReleases
from kb.verdicts.stored import evidence_for
from kb.versions.branch_tracks import tracks_of
from kb.versions.verdict import Exposure, Status, Verdict

register = template.Library()


@register.inclusion_tag("browsing/_bug_versions.html", takes_context=True)
def bug_versions(context: template.RequestContext, bug: Bug) -> dict[str, Any]:
    """Renders the form that checks a version, its verdict, and the picture of the bug's branches."""
    request = context.request
    version, platform = (request.GET.get(name, "").strip()[:200] for name in ("version", "platform"))
    evidence = evidence_for([bug], request.user)[bug.pk]
    dates = ProductReleases(bug.product, request.user).dates
    return {
        "bug": bug,
        "version": version,
        "platform": platform,
        "checked": check_version(bug, version, platform, request.user),
        "tracks": tracks_of(evidence, dates),
    }


class OptionRow(NamedTuple):
    """Consecutive releases that fix, leave and bring the same numbers of bugs.

    `option` is the last of them.
    """

    first: str
    option: UpgradeOption
    address: str
    bars: list[tuple[str, int, int]]  # Each effect's class, where its bar starts, and its length.


@register.inclusion_tag("browsing/_plan.html")
def upgrade_plan(plan: UpgradePlan, with_all: bool = True) -> dict[str, Any]:
    """Renders the recommended releases and, if `with_all`, every release that one could move to."""
    asked = {"product": plan.product.name, "version": plan.version.text}
    asked |= {"platform": plan.platform} if plan.platform else {}
    page = reverse("upgrade", query=asked)

    def row(run: list[UpgradeOption]) -> OptionRow:
        option = run[-1]
        counts = {
            "left": option.fixes,
            "remains": option.leaves,
            "unclear": option.unclear,
            "new": option.brings,
        }
        starts = accumulate(counts.values(), initial=0)
        bars = [
            (name, start, count)
            for (name, count), start in zip(counts.items(), starts, strict=False)
            if count
        ]
        return OptionRow(
            run[0].release.text, option, f"{page}&{urlencode({'to': option.release.text})}", bars
        )

    alike = attrgetter("release.branch", "fixes", "leaves", "brings", "reason")
    rows = [row([*run]) for _, run in groupby(plan.options, alike)]
    return {
        "plan": plan,
        "known": reverse("browse", query=asked | {"repeats": HIDDEN, "sort": "severity"}),
        "recommended": [each for each in rows if each.option.reason],
        "rows": rows if with_all else [],
        "width": plan.known + max((option.brings for option in plan.options), default=0),
    }


@register.filter
def option_bar(row: OptionRow, width: int) -> SafeString:
    """Renders what a release fixes, leaves and brings, as one bar in which `width` bugs fill the cell."""
    parts = format_html_join("", '<rect class="change-{}" x="{}" width="{}" height="1"/>', row.bars)
    svg = '<svg class="bars" viewBox="0 0 {} 1" preserveAspectRatio="none" aria-hidden="true">{}</svg>'
    return format_html(svg, width or 1, parts)


@register.filter
def verdict_badge(verdict: Verdict) -> SafeString:
    label, colour = verdict.label.capitalize(), tone(verdict.status)
    if verdict.in_part or verdict.seen_with_configuration:
        label = "Affects some releases" if verdict.in_part else "Depends on configuration"
        colour = tone(Status.AFFECTED) if verdict.in_part else "warn"
    is_inferred = verdict.in_part == Exposure.INFERRED if verdict.in_part else verdict.inferred
    return _badge(label, colour, is_inferred)


@lru_cache
def _badge(label: str, colour: str, is_inferred: bool) -> SafeString:
    return format_html('<span class="badge {}{}">{}</span>', colour, " inferred" * is_inferred, label)


@register.filter
def version_range(versions: Sequence[str]) -> str:
    """Returns up to three versions in full, and a longer list as its first, its last and their number."""
    return ", ".join(versions) if len(versions) <= 3 else f"{versions[0]} … {versions[-1]} ({len(versions)})"
