"""Finds versions and builds in text."""

import re
from collections import Counter

from kb.sources.addresses import URL

# This matches a version such as 4.10.3 or v2.1-rc1, but not an IP address.
VERSION = re.compile(
    r"(?<![\w.])v?(?!\d+\.\d+\.\d+\.\d+(?![\w.-]*[a-zA-Z]))(\d{1,4}\.\d+(?:[.+~_-]?[a-zA-Z\d]+){0,16})"
)
_DATED = re.compile(r"\d{4}-?\d\d-?\d\d")
_MACHINE = re.compile(r"[.-](?:x86_64|aarch64|amd64|arm64|ppc64le|s390x|noarch|tar|rpm)\b.*")
_MEASURE = re.compile(r"\d+\.\d+(?:[mµn]?s|[mh]|[kKMGT]i?B?)")


def versions_in(text: str) -> list[str]:
    found = (_MACHINE.sub("", version)[:200] for version in VERSION.findall(URL.sub("", text)))
    return [version for version in found if not _MEASURE.fullmatch(version)]


def dated_builds(text: str) -> list[str]:
    """The builds with a date in them, such as nightlies. The most repeated comes first."""
    counts = Counter(version for version in versions_in(text) if _DATED.search(version.partition("-")[2]))
    return [build for build, _ in counts.most_common()]
