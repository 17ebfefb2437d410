"""A version, and its place among the others."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple


class Stage(IntEnum):
    """What a version is, in the order that versions with the same numbers take."""

    LINE = 0  # A whole branch, such as 4.11.x, and no build in particular.
    # A nightly or another build that is named by its date.
    DATED = 1
    PRERELEASE = 2
    RELEASE = 3
    PATCHED = 4
    VARIANT = 5  # Someone's own build, such as 2.7.1-vendor3.


class Branch(NamedTuple):
    epoch: int
    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.epoch}:" * bool(self.epoch) + f"{self.major}.{self.minor}"

    @property
    def line(self) -> "Version":
        """The branch as a version. It sorts before all its builds."""
        return Version(str(self), (self.major, self.minor), Stage.LINE, self.epoch)

    @property
    def first_release(self) -> "Version":
        return Version(f"{self}.0", (self.major, self.minor), Stage.RELEASE, self.epoch)

    @property
    def last_release(self) -> "Version":
        """A release later than any real one of the branch."""
        return Version(str(self), (self.major, self.minor, 10**30), Stage.RELEASE, self.epoch)

    @property
    def following(self) -> "Branch":
        return self._replace(minor=self.minor + 1)


@lru_cache(maxsize=1024)
def number_key(digits: str | int) -> bytes:
    """Bytes that sort as the number does, and after every Stage."""
    significant = str(digits).lstrip("0")
    return bytes([0x10 + len(significant)]) + significant.encode()


@dataclass(frozen=True)
class Version:
    text: str = field(compare=False)
    numbers: tuple[int, ...]  # Zeros at the end are dropped, down to two numbers: 4.0.0 is (4, 0).
    stage: Stage = Stage.RELEASE
    epoch: int = 0
    tail: bytes = b""  # Orders the versions that share their numbers and stage.
    stream: str = ""  # Builds are ordered only within a stream. Releases are in the unnamed one.
    dist: str = ""  # A package's whole distribution tag: el8_6 in the stream el8.
    metadata: bytes = b""  # Orders the rebuilds of one version, such as +k3s1 and +k3s2.
    precedes_release: bool = False  # A package of a pre-release, such as 1.0~rc1-1.el8.
    is_wide: bool = False  # It covers several branches, as 5.x does, or a part of one.
    # It has two numbers, such as 4.0, which name a branch in some products and a release in others.
    may_be_release: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        return self.text

    @cached_property
    def key(self) -> bytes:
        """Sorts as the versions do, in Python and in either database."""
        numbers = b"".join(map(number_key, (self.epoch, *self.numbers)))
        return numbers + bytes([self.stage]) + self.tail + self.metadata

    @cached_property
    def branch(self) -> Branch:
        return Branch(self.epoch, *self.numbers[:2])

    @property
    def is_line(self) -> bool:
        return self.stage == Stage.LINE

    @property
    def is_package(self) -> bool:
        return bool(self.dist)

    @property
    def may_be_prerelease(self) -> bool:
        """2.1b counts as a patch of 2.1, but a few products spell an alpha or a beta that way."""
        return self.stage == Stage.PATCHED and self.tail in (b"a", b"b")

    @property
    def opens_branch(self) -> bool:
        """Whether it is a branch's first release, or earlier, and so was cut from the main line of
        development.
        """
        return len(self.numbers) == 2 and self.stage <= Stage.RELEASE

    @property
    def release(self) -> "Version":
        """The release with these numbers."""
        return Version(self.text, self.numbers, Stage.RELEASE, self.epoch)

    @property
    def earliest_prerelease(self) -> "Version":
        return Version(self.text, self.numbers, Stage.PRERELEASE, self.epoch)

    @property
    def successor(self) -> "Version":
        """A version after this one and before any other."""
        return replace(self, metadata=self.metadata + b"\0")

    @property
    def stand_in(self) -> "Version":
        """What a build is judged as when a bug's record holds nothing from its stream."""
        if self.stage == Stage.DATED:
            return replace(self.branch.line, text=self.text)
        return self.earliest_prerelease if self.precedes_release else self.release

    @property
    def metadata_kind(self) -> bytes:
        """The part of the metadata that says who rebuilt it. +k3s1 and +k3s2 are of one kind, +rke2r1 of
        another.
        """
        return self.metadata.partition(b"\0")[0]

    @property
    def rebuild_edges(self) -> tuple["Version", ...]:
        """The four versions that bound this version's rebuilds: the start of all of them, the start and the
        end of those of its own kind, and the end of all.

        There are none if it is no rebuild.
        """
        kind = self.metadata_kind
        edges = (b"", kind + b"\0", kind + b"\1", b"\2") if kind else ()
        return tuple(replace(self, metadata=edge) for edge in edges)

    def in_stream(self, stream: str) -> "Version":
        """The build of another stream that has the same place in the order."""
        return self if stream == self.stream else replace(self, stream=stream)

    def is_unlike_rebuild(self, other: "Version") -> bool:
        """Whether the other is this version with another kind of metadata, or none, and so has no order."""
        if not (edges := [edge.key for edge in self.rebuild_edges]):
            return False
        return edges[0] <= other.key < edges[1] or edges[2] <= other.key < edges[3]

    def covers(self, other: "Version") -> bool:
        """Whether the other is this same build, or lies on the branch or major version that this names."""
        if self.is_wide:
            return len(self.numbers) == 2 and self.branch[:2] == other.branch[:2]
        if self.is_line:
            return self.branch == other.branch
        return self.key == other.key and self.stream == other.stream

    def can_be_ordered_with(self, other: "Version") -> bool:
        if self.is_unlike_rebuild(other) or other.is_unlike_rebuild(self):
            return False
        if self.covers(other) or other.covers(self):
            return not (self.is_line or other.is_line)
        return self.stream == other.stream or (self.branch != other.branch and not self.dist + other.dist)
