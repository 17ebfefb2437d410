"""What can be said of one bug and one version."""

from dataclasses import dataclass, field
from enum import StrEnum

from kb.versions.version import Version


class Status(StrEnum):
    AFFECTED = "affected"
    FIXED = "fixed"
    NOT_AFFECTED = "not_affected"
    UNKNOWN = "unknown"


class Exposure(StrEnum):
    """A verdict as lists use it: whether a version has the bug, and how surely."""

    RECORDED = "recorded"
    INFERRED = "inferred"
    CONFIGURATION = "configuration"  # It was seen in this version, but a setting is its cause.
    FREE = "free"
    UNKNOWN = "unknown"


# The exposures that make a bug a known issue of a version, the surest first.
KNOWN_ISSUE = (Exposure.RECORDED, Exposure.INFERRED, Exposure.CONFIGURATION)


@dataclass(frozen=True)
class Verdict:
    """Whether one version has one bug, with the reason as a sentence. If `inferred`, it is only probable."""

    status: Status
    reason: str
    inferred: bool = False
    fixed_in: str | None = None  # The nearest release that has the fix.
    fix_is_ahead: bool = False  # That release is later than the version asked about.
    seen_with_configuration: bool = False
    fix_failed_later: bool = False  # The bug was seen again on the branch, so the fix may never have worked.
    # For a branch of which only some releases have the bug, the surest exposure among them.
    in_part: Exposure | None = None
    # This is the fix on an earlier branch, if the verdict depends on whether this branch inherited it.
    rests_on: Version | None = field(default=None, compare=False, repr=False)

    @property
    def label(self) -> str:
        return "probably " * self.inferred + self.status.replace("_", " ")

    @property
    def surely_fixed(self) -> bool:
        return self.status == Status.FIXED and not self.inferred

    @property
    def exposure(self) -> Exposure:
        if self.status == Status.AFFECTED:
            return Exposure.INFERRED if self.inferred else Exposure.RECORDED
        if self.status == Status.UNKNOWN:
            return Exposure.CONFIGURATION if self.seen_with_configuration else Exposure.UNKNOWN
        return Exposure.UNKNOWN if self.fix_failed_later else Exposure.FREE

    @property
    def is_known_issue(self) -> bool:
        """Whether the version's list holds the bug."""
        return (self.in_part or self.exposure) in KNOWN_ISSUE


def unknown(reason: str) -> Verdict:
    return Verdict(Status.UNKNOWN, reason)


def probably_affected(reason: str) -> Verdict:
    return Verdict(Status.AFFECTED, reason, inferred=True)
