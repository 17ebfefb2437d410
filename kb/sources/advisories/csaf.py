"""Reads CSAF 2.0 advisories."""

import re
from collections.abc import Iterator
from typing import Any

from kb.records import Advisory, BugKey
from kb.sources.addresses import Site, bug_page
from kb.sources.bugzilla.rest import RED_HAT
from kb.sources.entries import SourceError
from kb.sources.mining.errata import erratum_titled
from kb.sources.values import given, moment

_KIND_OF_ADVISORY = re.compile(r"^[\w ]{1,60} Advisory: ")


def is_advisory(document: dict[str, Any]) -> bool:
    return isinstance(document.get("document"), dict) and "tracking" in document["document"]


def read_advisory(csaf: dict[str, Any], site: Site | None) -> Iterator[Advisory]:
    document = csaf["document"]
    name = document["tracking"]["id"]
    if name.upper().startswith("CVE-"):
        raise SourceError(f"{name} describes a vulnerability. Import the advisories that fix it.")
    label = ((document.get("distribution") or {}).get("tlp") or {}).get("label", "")
    if label.upper().startswith(("AMBER", "RED")):
        raise SourceError(f"{name} is marked TLP:{label}, and every reader of the base would see it.")
    if document["tracking"].get("status") == "draft":  # A draft has shipped no fix yet.
        return
    references = document.get("references") or ()
    # An advisory refers to itself as a page and as this file.
    pages = [each["url"] for each in references if each.get("category") == "self"]
    url = min(pages, key=lambda page: page.endswith(".json"), default="")
    erratum = erratum_titled(name, _KIND_OF_ADVISORY.sub("", document["title"]), url)
    issued = moment(document["tracking"].get("initial_release_date"))
    named = (bug_page(each["url"]) for each in references if each.get("category") != "self")
    yield Advisory.model_validate(
        dict(erratum)
        | {
            "severity": given((document.get("aggregate_severity") or {}).get("text")),
            "product": _spelled_out(erratum.product, csaf),
            "issued": issued and issued.date(),
            "bugs": [*(page.key for page in named if page and page.kind != "discourse"), *_flaws(csaf)],
        }
    )


def _spelled_out(product: str, csaf: dict[str, Any]) -> str:
    """The product's full name from the advisory's product tree, where the title gives only its initials."""
    vendors = (csaf.get("product_tree") or {}).get("branches") or ()
    families = (family["name"] for vendor in vendors for family in vendor.get("branches") or ())
    return next(
        (name for name in families if product and "".join(filter(str.isupper, name)) == product), product
    )


def _flaws(csaf: dict[str, Any]) -> Iterator[BugKey]:
    """The Red Hat bugs of the vulnerabilities that the advisory fixes."""
    for vulnerability in csaf.get("vulnerabilities") or ():
        is_fixed = (vulnerability.get("product_status") or {}).get("fixed")
        for each in vulnerability.get("ids") or ():
            if is_fixed and each["system_name"] == "Red Hat Bugzilla ID":
                yield BugKey(RED_HAT.name, each["text"])
