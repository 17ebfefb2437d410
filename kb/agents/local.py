"""Answers the tools from this base, through the functions that the API uses."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Q
from django.urls import Resolver404, resolve

from kb.agents import replies
from kb.agents.upgrades import upgrade_advice
from kb.answers.details import details_of, summary_of
from kb.answers.full_report import report_of
from kb.answers.relations import relations_of
from kb.answers.version_advice import check_version
from kb.client.errors import ClientError
from kb.editing.bugs import record_for
from kb.logs.pasted_text import read_paste
from kb.models import Bug
from kb.models.history import MergedBug
from kb.models.visibility import Viewer
from kb.report.schema import BugSummary
from kb.search.lookup import match, match_output
from kb.search.words.grouping import by_family
from kb.search.words.names import named_bugs

_MATCHES = 5
_NAMESAKES = 5


class LocalTools:
    def __init__(self, viewer: Viewer, site: str = "") -> None:
        self._viewer = viewer
        self._site = settings.SITE_URL or site

    def ask(self, tool: str, arguments: dict[str, Any]) -> str:
        answer: Callable[..., str] = getattr(self, tool)
        return answer(**arguments)

    def match_error(self, text: str, **setup: str) -> str:
        answer = match_output(read_paste(text), self._viewer, _MATCHES)
        return replies.of_report(report_of(answer, self._viewer, site=self._site, **setup))

    def search_bugs(self, query: str, limit: int) -> str:
        answer = match(read_paste(query), self._viewer, limit)
        return replies.of_results(report_of(answer, self._viewer, site=self._site))

    def get_bug(self, id: str) -> str:
        bug = self._bug(id)
        originals = [each.name for each in relations_of(bug, self._viewer) if each.names_original]
        return replies.of_bug(self._summary(bug), record_for(bug, self._viewer), originals)

    def check_version(self, id: str, version: str, platform: str) -> str:
        bug = self._bug(id)
        return replies.of_version(
            self._summary(bug), version, check_version(bug, version, platform, self._viewer)
        )

    def plan_upgrade(self, **setup: str) -> str:
        return upgrade_advice(setup, self._viewer, self._site)

    def _summary(self, bug: Bug) -> BugSummary:
        return summary_of(bug, self._site + bug.get_absolute_url(), details_of([bug], self._viewer)[bug.pk])

    def _bug(self, name: str) -> Bug:
        """Returns the one bug with this id or address. A restricted bug is answered like a missing one."""
        bugs = Bug.objects.visible_to(self._viewer)
        found = list(bugs.filter(_named(name, self._site))[:_NAMESAKES])
        if not found:
            named = named_bugs(name, self._viewer)
            hits = by_family(dict.fromkeys(named, 1.0), named, self._viewer, None)
            found = list(bugs.filter(pk__in=[hit.bug_id for hit in hits[:_NAMESAKES]]))
        if not found:
            raise ClientError("No bug has this id or address. Find it with search_bugs.")
        if len(found) > 1:
            pages = ", ".join(f"{self._site}{bug.get_absolute_url()} ({bug.tracker})" for bug in found)
            raise ClientError(f"Several bugs have this id. Give one of these instead: {pages}")
        return found[0]


def _named(name: str, site: str) -> Q:
    """Selects bugs by id or address. A bare number is a tracker's id, never the number of a page here."""
    with suppress(Resolver404, ValueError):
        address = urlsplit(name)
        page = resolve(address.path)
        if page.url_name == "bug" and address.netloc in ("", urlsplit(site).netloc):
            return Q(pk=page.kwargs["pk"])
    if "://" in name:
        return Q(url=name)
    spellings = {name, name.removeprefix("#"), name.upper()}
    heirs = MergedBug.objects.filter(external_id__in=spellings).values("into")
    return Q(external_id__in=spellings) | Q(pk__in=heirs)
