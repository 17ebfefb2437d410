"""Reads a Bugzilla page copied as text: with tabs, as a table, run together, or its comments alone."""

import re
from collections.abc import Iterator
from typing import Any

from kb.records import LOCAL_TRACKER
from kb.sources.addresses import URL, Site, digest_id
from kb.sources.bugzilla.headerless_comments import ERRATUM_NOTICE, REPORT_HEADING, comments_of
from kb.sources.bugzilla.rest import RED_HAT, read_bug
from kb.sources.entries import TrackerReport
from kb.sources.kinds import TextFile
from kb.sources.mining.errata import ERRATUM_NAME
from kb.sources.mining.symptoms import headline
from kb.sources.values import given

_FIELDS = {
    "Summary": "summary",
    "Product": "product",
    "Component": "component",
    "Status": "status",
    "Resolution": "resolution",
    "Severity": "severity",
    "Importance": "importance",
    "Version": "version",
    "Target Release": "target_release",
    "Target Milestone": "target_milestone",
    "Fixed In Version": "cf_fixed_in",
    "QA Contact": "qa_contact",
    "Reported": "reported",
    "Clone Of": "cf_clone_of",
    "Depends On": "depends_on",
    "Blocks": "blocks",
    "Duplicates": "duplicates",
    "See Also": "see_also",
    "Groups": "groups",
    "Embargoed": "cf_embargoed",
    "Doc Type": "cf_doc_type",
    "Doc Text": "cf_release_notes",
    "Environment": "cf_environment",
}
# Labels that are known only so that the value before them ends there.
_OTHER_LABELS = (
    "Reporter|Assignee|Assigned To|Docs Contact|Priority|CC List|CC|Keywords|Flags|Hardware|OS|URL|Alias|"
    "Whiteboard|Story Points|Last Closed|Modified|Mount Type|Type|Regression|Documentation|CRM|Category|"
    "Verified Versions|Target Upstream Version|Classification|Deadline|Attachments|Clones|Cloudforms Team|"
    "oVirt Team|Upstream Status|[Ss]ub [Cc]omponent"
)
_LABEL = re.compile(rf"(?:Bug )?({'|'.join(_FIELDS)}|{_OTHER_LABELS})(?: \(\d+\))?:")
_VALUE_BELOW = re.compile(r"(?m)^([\w ]{1,40}:)[ \t]*+\n(?![\w .]{1,60}:(?:\s|$))(?=.{1,200}$)")
_HEADING = re.compile(
    r"(?m)^[#*| ]*(?:[\w ]{0,40}Bugzilla \S )?Bug[ #]+(\d+)\b(?: \([\w-]+\))?(?: \S (.+))?[*| \t]*$"
)
TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)?(?: [-+]\d\d(?::?\d\d)?\b| (?:GMT|UTC)[-+][\d:]+| [A-Z]{3,5}\b)?"
_NUMBER = r"(?:Description|Comment (?P<count>\d+))"
_PRIVATE = r"(?P<private>\[?Private\]?[ \t]+)?"
_COMMENT_HEADERS = (
    re.compile(rf"(?m)^[ \t]*{_PRIVATE}{_NUMBER}\s(?P<who>[^\n]{{0,120}}?)\s?(?P<time>{TIME})"),
    re.compile(rf"(?m)^(?P<who>[^\n]{{1,120}}?)\s(?P<time>{TIME})\s{{1,3}}{_PRIVATE}{_NUMBER}[ \t]*$"),
)
_FOOTER = re.compile(r"\n(?:Note\s+)?You need to log in before you can comment[\s\S]*")
_LINKED_PULL = re.compile(r"(?im)^[| \t]*+Github\W+([\w.-]+)[ /]([\w.-]+)[ /]pull[ /](\d+)\b(.{0,40})")
_LINKED_ERRATUM = re.compile(rf"(?m)^[| \t]*+Red Hat Product Errata\W+({ERRATUM_NAME.pattern})")
_LONGEST_FIELD_LINE = 400


def is_page(file: TextFile) -> bool:
    has_fields = _HEADING.search(file.text) and len(set(_LABEL.findall(file.text))) >= 3
    return bool(has_fields or _comment_headers(file.text))


def is_bare_report(file: TextFile) -> bool:
    """Recognises a copy of comments alone, by a report's headings or an erratum's notice."""
    has_headings = len(set(REPORT_HEADING.findall(file.text))) >= 2
    return has_headings or bool(ERRATUM_NOTICE.search(" ".join(file.text.split())))


def read_page(file: TextFile) -> Iterator[TrackerReport]:
    text = _FOOTER.sub("", file.text)
    headers = _comment_headers(text)
    above = text[: headers[0].start()] if headers else text
    header, rest = _split_header(above)
    bug = fields_in(above if headers else header) if header else {}
    bug["comments"] = list(_comments(text, headers)) if headers else comments_of(rest)
    if headers and not header and rest.strip() and headers[0]["count"]:
        bug["comments"].insert(0, {"count": 0, "text": rest})
    return read_copy(bug, header, file.site)


def read_copy(bug: dict[str, Any], header: str, site: Site | None) -> Iterator[TrackerReport]:
    """The report for a copied or saved page. `bug` has its comments and the fields found in its `header`."""
    if bug["comments"] and bug["comments"][0]["count"] == 0:
        bug.setdefault("creation_time", bug["comments"][0].get("time"))
    if not site and "Red Hat Bugzilla" in header:
        site = RED_HAT
    first = bug["comments"][0]["text"] if bug["comments"] else ""
    if "id" not in bug:
        bug["id"], site = digest_id(bug.get("summary", ""), first), Site(LOCAL_TRACKER)
    if not bug.get("summary"):
        bug["summary"] = headline(first)
    for report in read_bug(bug, site):
        # A copy may have missed some comments, and shows no private ones to most readers.
        yield report.but(has_all_comments=False)


def _comment_headers(text: str) -> list[re.Match[str]]:
    return max((list(pattern.finditer(text)) for pattern in _COMMENT_HEADERS), key=len)


def _comments(text: str, headers: list[re.Match[str]]) -> Iterator[dict[str, object]]:
    ends = [header.start() for header in headers[1:]] + [len(text)]
    for header, end in zip(headers, ends, strict=True):
        yield {
            "count": header["count"] or 0,
            "creator": header["who"].strip(),
            "time": header["time"],
            "text": text[header.end() : end],
            "is_private": bool(header["private"]),
        }


def _split_header(text: str) -> tuple[str, str]:
    """The page's fields and the rest. The fields end with the last labelled line before the report itself."""
    end = position = labels = 0
    for line in text.splitlines(keepends=True):
        position += len(line)
        is_labelled = bool(_LABEL.match(line.lstrip("|* \t")))
        if not is_labelled and labels and (len(line) > _LONGEST_FIELD_LINE or REPORT_HEADING.search(line)):
            break
        if is_labelled:
            end, labels = position, labels + 1
    return (text[:end], text[end:]) if labels >= 3 else ("", text)


def fields_in(header: str) -> dict[str, Any]:
    bug: dict[str, Any] = {}
    for label, value in _labelled_values(header.replace("**", "")):
        if label in _FIELDS:
            bug.setdefault(_FIELDS[label], value)
    if heading := _HEADING.search(header):
        bug["id"] = heading[1]
        bug.setdefault("summary", heading[2])
    if status := re.match(r"(\S+) ?([A-Z_]+\b)?(?: of bug (\d+))?", bug.get("status", "")):
        bug |= {"status": status[1], "resolution": status[2] or bug.get("resolution"), "dupe_of": status[3]}
    if importance := bug.get("importance", "").split():
        bug.setdefault("severity", importance[min(1, len(importance) - 1)])
    if created := re.search(TIME, bug.get("reported", "")):
        bug["creation_time"] = created[0]
    if not given(bug.get("groups")):
        bug.pop("groups", None)
    return bug | {
        "qa_contact": re.sub(r"\s*<.*", "", bug.get("qa_contact", "")),
        "cf_embargoed": bug.get("cf_embargoed", "").lower() in ("true", "yes"),
        "see_also": URL.findall(bug.get("see_also", "")),
        "external_bugs": list(_linked(header)),
    }


def _labelled_values(header: str) -> Iterator[tuple[str, str]]:
    for line in _VALUE_BELOW.sub(r"\1 ", header).splitlines():
        labels = list(_LABEL.finditer(line))
        if labels and labels[0][1] == "Summary":
            # A summary may itself hold something like "Version:".
            yield "Summary", line[labels[0].end() :].strip("| \t")
            continue
        for label, end in zip(labels, [each.start() for each in labels[1:]] + [len(line)], strict=False):
            value = re.split(r"\t| \|", line[label.end() : end].lstrip("| \t"))[0].strip()
            yield label[1], re.sub(r"\s*\((?:show other bugs|view as bug list|edit|vote)\)", "", value)


def _linked(header: str) -> Iterator[dict[str, object]]:
    """The pull requests and errata in the page's table of links, in the shape of REST's `external_bugs`."""
    for owner, repository, number, rest in _LINKED_PULL.findall(header):
        state = re.search(r"(?i)\b(?:merged|open|closed|draft)\b", rest)
        url = f"https://github.com/{owner}/{repository}/pull/{number}"
        yield {"ext_bz_bug_id": url, "ext_status": state and state[0]}
    for name in _LINKED_ERRATUM.findall(header):
        yield {"ext_bz_bug_id": name, "type": {"url": "https://access.redhat.com/errata/"}}
