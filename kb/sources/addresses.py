"""Trackers' addresses, and which bug an address names."""

import hashlib
import re
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from kb.records import LOCAL_TRACKER, BugKey
from kb.sources.kinds import all_kinds

URL = re.compile(r"""https?://[^\s<>"'`|\]\[{}\\]*[^\s<>"'`|\]\[{}\\.,;:!?)*]""")
ISSUE_KEY = re.compile(r"[A-Z][A-Z0-9_]+-\d+")
_MOVED_HOSTS = {"redhat.atlassian.net": "issues.redhat.com"}
_DIGEST_PREFIX = "report-"


class Site(NamedTuple):
    """A tracker. Its name is its host's, followed by the project's path where a host has many."""

    name: str
    address: str = ""

    @classmethod
    def at(cls, address: str, kind: str = "") -> Self:
        address = address.rstrip("/")
        parts = urlsplit(address)
        host = parts.netloc.rpartition("@")[2].lower().removesuffix(":443")
        path = parts.path.lower() if kind and all_kinds()[kind].has_projects else ""
        return cls(_MOVED_HOSTS.get(host, host) + path, address)

    @classmethod
    def typed(cls, text: str) -> Self:
        """The tracker that a person means by an address, a host name or a plain name."""
        if "://" not in text and "." not in text.partition("/")[0]:
            return cls(text)
        site = cls.at(text.removesuffix(".git") if "://" in text else f"https://{text}")
        # "/jira" and "/tools/bugzilla" are where a tracker is installed, but "/acme/widget" is a project.
        path = re.split(r"/-/|/issues$", urlsplit(site.address).path)[0]
        if path.count("/") < 2 or path.rpartition("/")[2].lower() in all_kinds():
            return site
        return cls(site.name + path.lower(), site.address.removesuffix(urlsplit(site.address).path) + path)

    @property
    def project(self) -> str:
        """The last part of a project's path, which is taken for its product's name."""
        return self.name.rpartition("/")[2] if "/" in self.name else ""

    def names(self, tracker: str) -> bool:
        """Whether this is a name for that tracker. People write acme/widget for github.com/acme/widget."""
        return tracker == self.name or ("/" in self.name and tracker.endswith(f"/{self.name.lower()}"))

    def page(self, path: str) -> str | None:
        return f"{self.address}/{path}" if self.address else None


class BugAddress(NamedTuple):
    kind: str
    site: Site
    id: str

    @property
    def key(self) -> BugKey:
        return BugKey(self.site.name, self.id)


def bug_page(url: str) -> BugAddress | None:
    """The kind, tracker and id of the bug whose page is at this address, or None if it is no bug's page."""
    if len(url) < 500 and re.match(r"https?://[\w.:-]+/", url):
        for name, kind in all_kinds().items():
            if kind.bug_address and (found := re.match(kind.bug_address + r"(?![\w-])", url)):
                return BugAddress(name, Site.at(found["site"], name), found["id"])
    return None


def is_unnamed(tracker: str) -> bool:
    """Whether this is where a bug is filed when its source does not name the tracker."""
    return tracker == LOCAL_TRACKER or (tracker in all_kinds() and all_kinds()[tracker].may_be_unnamed)


def may_be_same(key: BugKey, other: BugKey) -> bool:
    """Whether two keys may be one bug, since one's tracker is unnamed.

    An id such as PROJ-12 identifies its issue even then, but a bare number does not.
    """
    has_unnamed = is_unnamed(key.tracker) or is_unnamed(other.tracker)
    return key.id == other.id and has_unnamed and bool(ISSUE_KEY.fullmatch(key.id))


def digest_id(*content: str) -> str:
    """An id for a report that has none. Copies that differ only in spacing get the same one."""
    words = "".join("".join(content).split())
    return _DIGEST_PREFIX + hashlib.sha256(words.encode(errors="replace")).hexdigest()[:12]


def is_digest(bug_id: str) -> bool:
    return bug_id.startswith(_DIGEST_PREFIX)
