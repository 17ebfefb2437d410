"""Gathers what a customer may be told. It reads only public records, whoever asks for the reply."""

from collections import defaultdict
from collections.abc import Mapping
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import AnonymousUser

from kb.answers.details import details_of
from kb.browsing.upgrades import joint_upgrade
from kb.environment import is_address
from kb.models import Bug
from kb.models.trackers import Tracker
from kb.report.customer_reply import PublicBug, compose_reply, joint_upgrade_sentence
from kb.report.grouping import by_importance
from kb.report.schema import BugDetails, MatchReport, Report
from kb.verdicts.stored import verdicts_for
from kb.versions.statuses import Closure, closure_of
from kb.versions.verdict import Status, Verdict

_PUBLIC = AnonymousUser()
_PRIVATE_DOMAINS = {"corp", "home", "internal", "intranet", "lan", "local", "localdomain", "localhost"}


def customer_reply_to(report: Report) -> str:
    """Returns a reply about a report's known bugs, or "". A restricted bug counts as an unexplained error."""
    versions: dict[int, str] = {}
    has_other_errors = bool(report.omitted_failures)
    for failure in by_importance(report).standing:
        if match := next(filter(_is_known_public_bug, failure.matches), None):
            versions.setdefault(match.bug.id, _judged_version(match))
        else:
            has_other_errors = True
    return _reply(versions, report.setup.platform, has_other_errors)


def customer_reply_about(bug: Bug, version: str = "") -> str:
    """Returns a reply about one bug, or "" if it is restricted."""
    return _reply({bug.pk: version})


def _is_known_public_bug(match: MatchReport) -> bool:
    return match.confidence == "known" and not match.bug.restricted


def _judged_version(match: MatchReport) -> str:
    """Returns the version that the match has a verdict for, or "": any other may be another product's."""
    verdict = match.version_verdict
    return verdict.version if verdict and verdict.status != Status.UNKNOWN else ""


def _reply(versions: Mapping[int, str], platform: str = "", has_other_errors: bool = False) -> str:
    """Returns the reply about some bugs. `versions` maps each bug's id to the customer's version, or ""."""
    found = Bug.objects.visible_to(_PUBLIC).select_related("product").defer("body").in_bulk(versions)
    if not (bugs := [found[pk] for pk in versions if pk in found]):
        return ""
    details = details_of(bugs, _PUBLIC)
    verdicts: dict[int, Verdict] = {}
    for version in set(versions.values()) - {""}:
        verdicts |= verdicts_for([bug for bug in bugs if versions[bug.pk] == version], version, _PUBLIC)
    closed_hosts = {
        _host(address).removeprefix("api.")
        for address in Tracker.objects.exclude(token_variable="").values_list("address", flat=True)
    }
    public = [
        PublicBug(
            title=bug.title,
            product=str(bug.product or ""),
            cause=bug.cause,
            details=details[bug.pk],
            links=_links(bug, details[bug.pk], closed_hosts),
            is_no_bug=closure_of(bug.status, bug.resolution) == Closure.NO_BUG,
            version=versions[bug.pk],
            verdict=verdicts.get(bug.pk),
        )
        for bug in bugs
    ]
    fixable: dict[tuple[int | None, str], list[Bug]] = defaultdict(list)
    for bug in bugs:
        if bug.pk in verdicts and verdicts[bug.pk].fix_is_ahead:
            fixable[bug.product_id, versions[bug.pk]].append(bug)
    upgrades = [
        _one_upgrade(own, version, platform, bugs) for (_, version), own in fixable.items() if len(own) > 1
    ]
    return compose_reply(public, upgrades, has_other_errors=has_other_errors)


def _one_upgrade(bugs: list[Bug], version: str, platform: str, told: list[Bug]) -> str:
    """Returns a sentence naming one release that fixes several of the bugs, or "".

    Without it, bugs whose nearest fixes are on different branches would leave the customer to choose.
    """
    if not (upgrade := joint_upgrade(bugs, version, platform, _PUBLIC)) or len(upgrade.fixed) < 2:
        return ""
    numbers = [told.index(bug) + 1 for bug in upgrade.fixed]
    return joint_upgrade_sentence(upgrade.release.text, numbers, is_inferred=upgrade.is_inferred)


def _links(bug: Bug, details: BugDetails, closed_hosts: set[str]) -> list[str]:
    """Returns the links that a customer can probably open. A tracker synced with a token may be closed."""
    if settings.PUBLIC and _is_on_the_internet(settings.SITE_URL):
        return [settings.SITE_URL + bug.get_absolute_url()]
    report = "" if _host(bug.url) in closed_hosts else bug.url
    return [url for url in (report, *(each.url for each in details.errata)) if _is_on_the_internet(url)]


def _is_on_the_internet(url: str) -> bool:
    host = _host(url)
    return "." in host and not is_address(host) and host.rpartition(".")[2] not in _PRIVATE_DOMAINS


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
