"""Reads a changelog, or a release on GitHub or GitLab, as a product's releases and what each fixed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any, Literal

from kb.records import BugKey, ProductRecord, ReleaseRecord
from kb.sources.addresses import Site
from kb.sources.changelogs.outline import VERSION, ReleaseNotes, notes_in, releases_in
from kb.sources.changelogs.references import named_keys, shipped_by
from kb.sources.entries import Changelog, SourceError
from kb.sources.formats.markdown import standard_markdown
from kb.sources.kinds import TextFile
from kb.sources.values import moment
from kb.versions.claims import standing_claims

_USUAL_NAME = re.compile(
    r"(?i)change[-_ ]?log|^changes|^history|^news|release[-_ ]?notes?|^releases|whats[-_]?new"
)
_KIND_OF_CHANGE = re.compile(
    r"(?i)\W*(?:added|changed|fixed|(?:bug ?)?fixes|(?:new )?features|improvements|enhancements)\W*"
)
_NO_PROJECTS_KEYS = frozenset(
    {"CVE", "CWE", "GHSA", "GH", "RFC", "PEP", "UTF", "SHA", "ISO", "HTTP", "TLS", "AES"}
)
_RELEASE_PAGE = re.compile(r"(https?://.+?)(?:/-)?/releases/")
_NO_TRACKER = (
    "Give the tracker whose bugs these release notes name, as in --tracker https://github.com/acme/widget."
)


def is_changelog(file: TextFile) -> bool:
    releases = releases_in(standard_markdown(file.text)) if re.search(r"\d\.\d", file.text) else []
    if _USUAL_NAME.search(PurePosixPath(file.name).name):
        return bool(releases)
    headings = {heading for release in releases for note in release.notes for heading in note.headings}
    return any(map(_KIND_OF_CHANGE.fullmatch, headings)) or sum(bool(each.released) for each in releases) > 1


def read_changelog(file: TextFile) -> Iterator[ProductRecord]:
    if not file.site:
        raise SourceError(_NO_TRACKER)
    text = standard_markdown(file.text)
    changelog = _changelog(releases := releases_in(text), file.site, "file")
    prefix = _key_prefix(releases)
    named = {fixed for note in notes_in(text) for fixed in shipped_by(note, file.site, prefix)}
    pending = named - {key.id for release in changelog.releases for key in release.fixes}
    yield changelog.but(pending=sorted(pending))


def is_release(document: dict[str, Any]) -> bool:
    return "tag_name" in document or "tagName" in document


def read_release(release: dict[str, Any], site: Site | None) -> Iterator[ProductRecord]:
    """Reads one release from GitHub's or GitLab's API, or from `gh release view --json`."""
    addresses = (release.get("html_url"), (release.get("_links") or {}).get("self"), release.get("url"))
    if page := _RELEASE_PAGE.match(next(filter(None, addresses), "")):
        site = Site.at(page[1], "github")
    if not site:
        raise SourceError(_NO_TRACKER)
    # A tag such as "helm-chart-1.2" is the release of something else in the same repository.
    tag = release.get("tag_name") or release["tagName"]
    own = re.fullmatch(
        rf"(?i)(?:(?:release|rel|version|{re.escape(site.project)})[-_/@])?v?({VERSION}\S*)", tag
    )
    if own and not any(release.get(flag) for flag in ("draft", "isDraft", "upcoming_release")):
        time = moment(release.get("published_at") or release.get("publishedAt") or release.get("released_at"))
        text = (release.get("body") or release.get("description") or "").replace("\r\n", "\n")
        notes = ReleaseNotes(own[1], time.date() if time else None, notes=notes_in(standard_markdown(text)))
        changelog = _changelog([notes], site, "release page")
        # A list of releases may leave their notes out, and then it corrects nothing.
        has_notes = "body" in release or "description" in release
        yield changelog if has_notes else ProductRecord(name=changelog.name, releases=changelog.releases)


def _key_prefix(releases: Sequence[ReleaseNotes]) -> str:
    """The project's own key, such as WID, which is the one that its notes name most."""
    prefixes = Counter(
        key.rpartition("-")[0] for each in releases for note in each.notes for key in named_keys(note)
    )
    return next((name for name, _ in prefixes.most_common() if name not in _NO_PROJECTS_KEYS), "")


def _changelog(
    releases: Sequence[ReleaseNotes], site: Site, form: Literal["file", "release page"]
) -> Changelog:
    today = datetime.now(UTC).date()
    shipped = [each for each in releases if each.is_shipped and (each.released or today) <= today]
    prefix = _key_prefix(shipped)
    claims = [
        (fixed, release.version)
        for release in shipped
        for note in release.notes
        for fixed in shipped_by(note, site, prefix)
    ]
    fixes: dict[str, list[BugKey]] = {release.version: [] for release in shipped}
    for fixed, version in standing_claims(claims):
        fixes[version].append(BugKey(site.name, fixed))
    return Changelog(
        name=site.project or (prefix if site.address else "") or site.name,
        tracker=site.name,
        form=form,
        unshipped=tuple(each.version for each in releases if each.version not in fixes),
        releases=tuple(
            ReleaseRecord(version=each.version, released=each.released, fixes=tuple(fixes[each.version]))
            for each in shipped
        ),
    )
