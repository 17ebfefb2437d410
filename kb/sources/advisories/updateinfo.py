"""Reads the updateinfo.xml of an RPM repository."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from xml.etree.ElementTree import Element

from kb.records import Advisory, BugKey
from kb.sources.addresses import ISSUE_KEY, URL, Site, bug_page
from kb.sources.entries import SourceError
from kb.sources.formats.xml_stream import text_at
from kb.sources.mining.errata import erratum_titled
from kb.sources.values import given, moment


def read_update(root: Element, update: Element, site: Site | None) -> Iterator[Advisory]:
    """The advisory in one update. One that is still being tested, or was withdrawn, gives none."""
    if update.get("status", "final") not in ("final", "stable"):
        return
    references = update.findall("references/reference")
    own_pages = [each.get("href", "") for each in references if each.get("type") == "self"]
    erratum = erratum_titled(text_at(update, "id"), text_at(update, "title"), "".join(own_pages[:1]))
    # "Rocky Linux 8" is a product and its release. A lone number says nothing.
    release = re.fullmatch(r"(\D+) (\d[\d.]*)", text_at(update, "release"))
    yield Advisory.model_validate(
        dict(erratum)
        | ({"product": release[1], "release": release[2]} if release else {})
        | {
            "severity": given(text_at(update, "severity")) or erratum.severity,
            "issued": _issued(update),
            "bugs": list(filter(None, map(_bug_named, references))),
        }
    )


def _issued(update: Element) -> date | None:
    """The day of issue, or None if it is mangled, which is no reason to lose the advisory."""
    for element in [*update.iterfind("issued"), *update.iterfind("issue")]:
        with suppress(SourceError):
            if issued := moment(element.get("date") or element.text):
                return issued.date()
    return None


def _bug_named(reference: Element) -> BugKey | None:
    url, name = reference.get("href", ""), reference.get("id", "")
    if reference.get("type") not in ("bugzilla", "jira"):
        return None
    if page := bug_page(url):
        return page.key
    found = ISSUE_KEY.fullmatch(name) or re.search(r"\d+$", name)
    return BugKey(Site.at(url).name, found[0]) if found and URL.fullmatch(url) else None
