"""Reads the notices that release tools leave when a fix ships."""

import re
from collections.abc import Iterator

from kb.records import ErratumRecord
from kb.sources.addresses import URL
from kb.sources.mining.posts import Post

ERRATUM_NAME = re.compile(
    r"(?:[A-Z]{2}[SBE]A|(?:open)?SUSE-[SRF]U)-\d{4}[:-]\d{3,6}\b|FEDORA-(?:[A-Z]+-)?\d{4}-[0-9a-f]{4,10}\b"
)
_IN_EVERY_NAME = ("a-", "u-")
_SHIPPED = re.compile(
    r"(?i)resolved in a recent advisory|(?:advisory|erratum|errata) has been issued|has been addressed in"
    r"|has been pushed to the [\w .]{1,40} stable repository|An update that .{1,80} is now available"
)
_STATED = re.compile(r"(?i)\b(?:fixed|shipped|released|addressed|resolved)(?: \w+){0,3} (?:in|via|with|by)\b")
_DOUBTS = re.compile(r"(?i)\b(?:not|will|should|was supposed|still|but|similar)\b|n't\b|\?")
_TITLE = re.compile(r"information on the advisory \((.{1,300}?)\), and where")
_SEVERITY = re.compile(r"(Low|Moderate|Important|Critical): ")
# "4.5" in a title may mean any of its patch releases, so only a full version names a release.
_RELEASE = re.compile(r"(\D[^,:;]{0,100}?) (?:release |version )?v?(\d+\.\d+\.\d+)(?![\w.-]*\w)")
_CLOSED_AS = re.compile(r"closed\s+with\s+a\s+resolution\s+of\s+([A-Z]+)")


def erratum_titled(name: str, title: str, url: str) -> ErratumRecord:
    """An erratum, with the severity and release that a title such as "Low: Product 1.2.3 update" gives."""
    severity = _SEVERITY.match(title)
    title = title[severity.end() :] if severity else title
    release = _RELEASE.match(title)
    return ErratumRecord(
        name=name,
        title=title,
        url=url if URL.fullmatch(url) else "",
        severity=severity[1] if severity else "",
        product=release[1] if release else "",
        release=release[2] if release else "",
    )


def find_errata(post: Post) -> Iterator[ErratumRecord]:
    # A clone's description quotes the notices of its original.
    if post.is_description or not (post.mentions(*_IN_EVERY_NAME) and ERRATUM_NAME.search(post.text)):
        return
    text = " ".join(post.prose.split())
    is_notice = bool(_SHIPPED.search(text))
    if not is_notice:
        text = " ".join(each for each in post.sentences if _STATED.search(each) and not _DOUBTS.search(each))
    title = _TITLE.search(text)
    urls = {_spelled(found[0]): url for url in URL.findall(text) if (found := ERRATUM_NAME.search(url))}
    for name in dict.fromkeys(map(_spelled, ERRATUM_NAME.findall(text))):
        yield erratum_titled(name, title[1] if title else "", urls.get(name, "")).but(
            issued=post.created.date() if post.created and is_notice else None,
            suggested=not is_notice,
            **post.origin,
        )


def closing_resolution(post: Post) -> str:
    found = post.mentions("resolution") and _CLOSED_AS.search(post.prose)
    return found[1] if found and not post.is_description else ""


def _spelled(name: str) -> str:
    """An erratum's name in its usual spelling. Older links write RHBA-2010-0615 for RHBA-2010:0615."""
    return re.sub(r"^(R[HL].A-\d{4})-", r"\1:", name)
