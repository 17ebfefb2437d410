"""How each scheme spells its versions: numbers, then a suffix that the scheme gives a meaning."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from enum import StrEnum
from functools import lru_cache

from kb.versions import suffixes
from kb.versions.version import Stage, Version


class Scheme(StrEnum):
    AUTOMATIC = ""
    OPENSHIFT = "openshift"
    SEMANTIC = "semantic"
    RPM = "rpm"
    DEBIAN = "debian"
    PEP440 = "pep440"
    MAVEN = "maven"


_LONGEST = 200
_SHAPE = re.compile(
    r"(?:v|(?:version|release)[ -]?)?"
    r"(?:(?P<epoch>\d{1,9})[:!])?(?P<numbers>\d{1,20}(?:\.\d{1,20})*)(?!\d)(?P<suffix>[\w .+~^*-]*)",
    re.ASCII,
)
_WILDCARD = re.compile(r"(?:\.[xyz*])+")
_ARCHITECTURE = re.compile(
    r"[-.+_](?:x86_64|amd64|aarch64|arm64|ppc64le|s390x|i686|noarch|src|multi|incompatible)$"
)
_BUILD_NUMBER = re.compile(r",? ?\(build[ #:]*(\w+)\)$|,? build[ #:]*(\w+)$")
_PACKAGE_NAME = re.compile(r"^[a-z][\w+-]*?-(?=(?:\d+:)?\d[^-]*-[^-]+$)")

_SUFFIX_READERS: dict[str, Callable[[Version, str, str], Version]] = {
    Scheme.AUTOMATIC: suffixes.automatic,
    Scheme.OPENSHIFT: suffixes.openshift,
    Scheme.SEMANTIC: suffixes.semantic,
    Scheme.RPM: suffixes.rpm,
    Scheme.DEBIAN: suffixes.debian,
    Scheme.PEP440: suffixes.pep440,
    Scheme.MAVEN: suffixes.maven,
}
_TWO_NUMBERS_ARE_A_RELEASE = (Scheme.RPM, Scheme.DEBIAN, Scheme.PEP440, Scheme.MAVEN)


@lru_cache(maxsize=8192)
def _parse(text: str, scheme: str) -> Version | None:
    spelling = _BUILD_NUMBER.sub(r"+build.\1\2", _ARCHITECTURE.sub("", text.lower()))
    if not (parts := _SHAPE.fullmatch(_PACKAGE_NAME.sub("", spelling) if scheme == Scheme.RPM else spelling)):
        return None
    written = [int(number) for number in parts["numbers"].split(".")]
    significant = list(written)
    while len(significant) > 1 and not significant[-1]:
        significant.pop()
    numbers = (*significant, 0)[: max(2, len(significant))]
    release = Version(text, numbers, epoch=int(parts["epoch"] or 0))
    if _WILDCARD.fullmatch(suffix := parts["suffix"]):
        return replace(release, stage=Stage.LINE, is_wide=len(written) != 2)
    if suffix or len(written) > 2 or scheme in _TWO_NUMBERS_ARE_A_RELEASE:
        version = _SUFFIX_READERS[scheme](release, suffix, ".0" * (len(written) - len(significant)))
        # "4.0 RC2" is a version, while "4.0 or later", "4.0+" and "4.0..4.2" are ranges.
        is_range = (
            suffix.endswith("+") or ".." in suffix or (" " in suffix and (version.stream or version.metadata))
        )
        return None if is_range else version
    if scheme == Scheme.AUTOMATIC:
        return replace(release, stage=Stage.LINE, may_be_release=True)
    return replace(release, stage=Stage.LINE, is_wide=len(written) == 1)


def parse(text: str, scheme: str = Scheme.AUTOMATIC) -> Version | None:
    """The version that a text spells, or None if it is none. A range such as "4.0 or later" is none."""
    return _parse(text.strip(), scheme) if len(text) <= _LONGEST else None


def sort_key(text: str, scheme: str = Scheme.AUTOMATIC) -> bytes:
    """A key that sorts versions as versions, and any other text after them."""
    version = parse(text, scheme)
    return version.key if version else b"\xff" + text.casefold().encode(errors="replace")


def in_order(texts: Iterable[str], scheme: str = Scheme.AUTOMATIC) -> list[str]:
    return sorted(texts, key=lambda text: (sort_key(text, scheme), text))


def branch_of(text: str, scheme: str = Scheme.AUTOMATIC) -> str:
    """The branch, such as "4.11", or "" when the text names none."""
    version = parse(text, scheme)
    return str(version.branch) if version and not version.is_wide else ""


def compare(first: str, second: str, scheme: str = Scheme.AUTOMATIC) -> int | None:
    """-1, 0 or 1 as the first is older, the same or newer. None when they cannot be ordered."""
    one, other = parse(first, scheme), parse(second, scheme)
    if one and other and not (one.metadata and other.metadata):  # Any build of 3.1.5 is 3.1.5.
        one, other = replace(one, metadata=b""), replace(other, metadata=b"")
    if not (one and other and (one == other or one.can_be_ordered_with(other))):
        return None
    return (one.key > other.key) - (one.key < other.key)
