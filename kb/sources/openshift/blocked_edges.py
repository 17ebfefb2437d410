"""Reads upgrade risks from `blocked-edges/` of OpenShift's update graph. Each file names one release."""

import re
from collections.abc import Iterator

from kb.records import LinkRecord
from kb.sources.addresses import bug_page
from kb.sources.entries import SourceError, TrackerReport
from kb.sources.formats.yaml import load_yaml
from kb.sources.kinds import Document, TextFile
from kb.versions.names import OPENSHIFT

_TRACKER = "openshift-upgrade-risks"
_HEAD_LENGTH = 20_000


def is_blocked_edge(file: TextFile) -> bool:
    head = file.text[:_HEAD_LENGTH]
    return bool(re.search(r"(?m)^to: *[\"']?\d+\.\d", head) and re.search(r"(?m)^from: ", head))


def read_blocked_edge(file: TextFile) -> Iterator[TrackerReport]:
    """The report for one file.

    The files of one risk share its name, so each adds a release to the same bug.
    """
    edge = load_yaml(file.text)
    if not isinstance(edge, dict):
        raise SourceError("A blocked edge needs the fields to and from.")
    # "+amd64" narrows the block to one architecture.
    release = edge["to"].partition("+")[0]
    # Early files have no name, and give their reason in a comment, if at all.
    remarks = " ".join(re.findall(r"(?m)^# ?(.*)", file.text))
    page = bug_page(edge.get("url", ""))
    yield TrackerReport.model_validate(
        {
            "id": edge.get("name") or f"blocked-{release}",
            "tracker": file.site.name if file.site else _TRACKER,
            "title": edge.get("name") or f"Updates to {release} are blocked",
            "body": edge.get("message") or remarks,
            "url": edge.get("url"),
            "product": OPENSHIFT[0],
            "environment": _who_is_exposed(edge),
            "affects": [release],
            "fixed_in": [edge["fixedIn"]] if edge.get("fixedIn") else [],
            "links": [LinkRecord(kind="related", tracker=page.site.name, id=page.id)] if page else None,
            "adds_versions": True,
        }
    )


def _who_is_exposed(edge: Document) -> str:
    """A sentence on which clusters are at risk.

    Its query is on metrics, so it is never matched against logs.
    """
    queries = [rule["promql"]["promql"] for rule in edge.get("matchingRules") or () if "promql" in rule]
    origin = "any release" if edge["from"] in (".*", "") else f"a release that matches `{edge['from']}`"
    if not queries:
        return f"Every cluster that updates from {origin}."
    query = queries[0].strip()
    return f"Clusters that update from {origin}, where this PromQL query gives 1:\n\n```\n{query}\n```"
