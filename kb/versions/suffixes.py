"""What each scheme makes of the text after a version's numbers.

Each public function takes the plain release, that suffix, and the `zeros` that the release's numbers dropped
(".0" for 2.4.0). It returns the whole version.
"""

import re
from dataclasses import replace

from kb.versions.package_order import debian_key, rpm_key
from kb.versions.version import Stage, Version, number_key

# This matches an OpenShift nightly, such as `-0.nightly-2024-05-01-120000`.
_DATED = re.compile(r"-0\.(?P<stream>[a-z][a-z0-9.-]*?)-(?P<stamp>\d{4}-\d\d-\d\d(?:-\d{6})?)(?P<job>.*)")
_OKD = re.compile(r"-(?P<stream>okd(?:-[a-z]+)?)(?P<candidate>\.[a-z]+)?\.(?P<serial>\d+)")
_RPM_DIST = re.compile(r"[.+](?P<stream>(?:el|fc|amzn|mga|oe)\d+)[a-z0-9_]*")
_DEBIAN_DIST = re.compile(r"(?<![a-z])(?:(?:deb|bpo)\d+|ubuntu)")
_DEBIAN_MARK = re.compile(rf"{_DEBIAN_DIST.pattern}|[+~.](?:dfsg|ds|really|nmu)(?![a-z])|-[\d.]+\+b\d+$")
_COMMIT = re.compile(r"(?!\d+\b)[0-9a-f]{7,}\b")
_QUALIFIER = re.compile(r"[ ._~-]*(?P<word>[a-z]+)[ ._-]?(?P<serial>\d*)")
_LETTER = re.compile(r"[.-]?[a-z]")
_PATCH_LETTERS = re.compile(r"z?[a-z]")

_PRERELEASES = ["dev snapshot", "alpha a", "beta b", "milestone m", "ec", "fc", "rc cr c pre preview"]
_RANKS = {
    word: rank
    for rank, words in enumerate([*_PRERELEASES, "final ga release incubating", "post sp patch p rev r"])
    for word in words.split()
}
_FINAL = _RANKS["final"]


def automatic(release: Version, suffix: str, zeros: str) -> Version:
    """Reads the suffix by the scheme that its shape suggests."""
    if _DEBIAN_MARK.search(suffix):
        return debian(release, suffix, zeros)
    if _RPM_DIST.search(suffix) or "^" in suffix or (release.epoch and "!" not in release.text):
        return rpm(release, suffix, zeros)
    return openshift(release, suffix, zeros)


def openshift(release: Version, suffix: str, zeros: str) -> Version:
    suffix, _, metadata = suffix.partition("+")
    if build := _DATED.fullmatch(suffix):
        # A test build holds changes that may never be merged, so its job is part of its stream.
        stream, tail = build["stream"] + build["job"], rpm_key(build["stamp"])
    elif build := _OKD.fullmatch(suffix):
        stream, tail = build["stream"], bytes([not build["candidate"]]) + number_key(build["serial"])
    else:
        return _rebuilt(_lettered_or_qualified(release, suffix), metadata)
    return replace(release, stage=Stage.DATED, tail=tail, stream=f"{release.branch} {stream}")


def semantic(release: Version, suffix: str, zeros: str) -> Version:
    suffix, _, metadata = suffix.partition("+")
    if not suffix.startswith("-"):
        return _rebuilt(_lettered_or_qualified(release, suffix), metadata)
    names = suffix[1:].split(".")
    tail = b"".join(number_key(name) if name.isdigit() else b"\xff" + name.encode() + b"\0" for name in names)
    return _rebuilt(replace(release, stage=Stage.PRERELEASE, tail=tail), metadata)


def pep440(release: Version, suffix: str, zeros: str) -> Version:
    suffix, _, local = suffix.partition("+")
    return _rebuilt(_qualified(release, re.sub(r"^-(?=\d)", "post", suffix)), local)


def maven(release: Version, suffix: str, zeros: str) -> Version:
    suffix, _, metadata = suffix.partition("+")
    if _LETTER.fullmatch(suffix):
        # To Maven "b" means beta only before a number. Alone it follows the release and its service packs.
        return _rebuilt(replace(release, stage=Stage.PATCHED, tail=suffix[-1].encode()), metadata)
    return _rebuilt(_qualified(release, suffix), metadata)


def rpm(release: Version, suffix: str, zeros: str) -> Version:
    upstream, _, revision = suffix.partition("-")
    if revision:
        dist = _RPM_DIST.search(revision)
        stream, tag = (dist["stream"], dist[0][1:]) if dist else ("package", "package")
        return _package(release, upstream, rpm_key(zeros + upstream) + rpm_key(revision), stream, tag)
    stage = Stage.PRERELEASE if upstream.startswith("~") else Stage.PATCHED
    return replace(release, stage=stage, tail=rpm_key(upstream)) if upstream else release


def debian(release: Version, suffix: str, zeros: str) -> Version:
    if not suffix:
        return release
    upstream, revision = suffix.rsplit("-", 1) if "-" in suffix else (suffix, "")
    # An update for one release of the distribution says nothing of the packages for another.
    stream = [*_DEBIAN_DIST.findall(suffix)[-1:], "package"][0]
    return _package(release, upstream, debian_key(zeros + upstream) + debian_key(revision), stream, stream)


def _package(release: Version, upstream: str, tail: bytes, stream: str, dist: str) -> Version:
    is_early = upstream.startswith("~")
    return replace(
        release, stage=Stage.PATCHED, tail=tail, stream=stream, dist=dist, precedes_release=is_early
    )


def _lettered_or_qualified(release: Version, suffix: str) -> Version:
    """Reads letters as a patch of the release, as in tmux's 3.7b and OpenSSL's 1.0.2za, and anything else as
    qualifiers.

    A letter set apart, as in 1.0-b, cannot be ordered against the release.
    """
    if _PATCH_LETTERS.fullmatch(suffix):
        return replace(release, stage=Stage.PATCHED, tail=suffix.encode())
    return _variant(release, suffix) if _LETTER.fullmatch(suffix) else _qualified(release, suffix)


def _qualified(release: Version, suffix: str) -> Version:
    """Reads a suffix made of the words that PEP 440 and Maven know: rc1, -beta-2, .post1.dev3, .Final."""
    qualifiers = [(_RANKS.get(word, -1), serial) for word, serial in _QUALIFIER.findall(suffix)]
    if _QUALIFIER.sub("", suffix) or any(rank < 0 for rank, _ in qualifiers):
        return _variant(release, suffix)
    if not (qualifiers := [(rank, serial) for rank, serial in qualifiers if rank != _FINAL]):
        return release
    tail = b"".join(bytes([rank]) + number_key(serial) for rank, serial in qualifiers) + bytes([_FINAL])
    return replace(release, stage=Stage.PRERELEASE if qualifiers[0][0] < _FINAL else Stage.PATCHED, tail=tail)


def _variant(release: Version, suffix: str) -> Version:
    """Reads someone's own build. Suffixes with the same words form a stream; each commit hash is its own."""
    stream = suffix if _COMMIT.search(suffix) else "-".join(re.findall(r"[a-z]{2,}", suffix)) or "variant"
    return replace(release, stage=Stage.VARIANT, tail=rpm_key(suffix), stream=stream)


def _rebuilt(version: Version, metadata: str) -> Version:
    """Adds what follows a plus. SemVer ignores it, but +k3s2 fixes bugs of +k3s1. Its words name its kind."""
    if not metadata:
        return version
    kind = metadata if _COMMIT.search(metadata) else "-".join(re.findall("[a-z]+", metadata))
    return replace(version, metadata=b"\1" + kind.encode() + b"\0" + rpm_key(metadata))
