"""The reply of POST /api/v1/match. The result page and the `match` command show the same data."""

from dataclasses import dataclass, field
from typing import Literal

from kb.report.previews import Preview

VerdictName = Literal["known", "similar", "none"]


@dataclass(frozen=True)
class FixSummary:
    name: str
    url: str
    upstream: bool
    restricted: bool = False


@dataclass(frozen=True)
class ErratumSummary:
    id: int
    name: str
    url: str
    release: str
    restricted: bool = False


@dataclass(frozen=True)
class RemedySummary:
    """The comment that is likeliest to help. `text` is Markdown, and `comment` is the comment's key."""

    text: str
    comment: str
    author: str
    restricted: bool = False


@dataclass(frozen=True)
class BugDetails:
    """What to do about a bug. `workaround` and `solution` are Markdown."""

    workaround: str
    solution: str
    solved_by_configuration: bool
    qa_state: str
    platforms: list[str]
    affects: list[str]
    fixed_in: list[str]
    targets: list[str]
    fixes: list[FixSummary]
    errata: list[ErratumSummary]
    suggested_remedy: RemedySummary | None = None
    suggested_fixed_in: list[str] = field(default_factory=list)


@dataclass(slots=True)
class BugSummary:
    """`url` is the report in its tracker and `page` is its page here. Weak matches have no `details`."""

    id: int
    tracker: str
    external_id: str
    title: str
    url: str
    page: str
    product: str
    status: str
    resolution: str
    restricted: bool
    details: BugDetails | None


@dataclass(frozen=True)
class VersionVerdict:
    version: str
    status: str
    inferred: bool
    reason: str
    fixed_in: str | None
    label: str


@dataclass(frozen=True)
class Line:
    """A line of the paste, counted from 1. `spans` are the character ranges that the bug's symptom shares."""

    number: int
    text: str
    spans: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Contrast:
    """Where the paste and the bug's symptom disagree. Either side may be empty."""

    pasted: str
    recorded: str


@dataclass(slots=True)
class MatchReport:
    confidence: Literal["known", "similar", "weak"]
    score: float
    bug: BugSummary
    lines: list[Line]
    differences: list[Contrast]
    by_signature: bool
    through_duplicate: str | None
    version_verdict: VersionVerdict | None
    possible_regression: bool
    advice: str
    platform_note: str
    probability: float = 0.0  # The probability that the failure is this bug.
    explanation: str = ""  # A sentence that says why it is this bug, or is not.
    dismissed: bool = False  # Someone has said "Not this bug" of this failure.
    preview: Preview | None = None  # For the first results of a search in words.


class HasMatches:
    matches: list[MatchReport]

    @property
    def leading(self) -> list[MatchReport]:
        """The known matches or, failing those, the similar ones."""
        return self._with("known") or self._with("similar")

    @property
    def look_alikes(self) -> list[MatchReport]:
        """The similar matches, where there is a known match too."""
        return self._with("similar") if self._with("known") else []

    @property
    def weak(self) -> list[MatchReport]:
        return self._with("weak")

    def _with(self, confidence: str) -> list[MatchReport]:
        return [match for match in self.matches if match.confidence == confidence]


@dataclass(frozen=True)
class FailureReport(HasMatches):
    """One distinct failure. `lines` are the first and last line numbers of its first occurrence."""

    verdict: VerdictName
    lines: tuple[int, int]
    headline: str
    excerpt: str
    fingerprint: str
    repeats: int
    is_consequence: bool
    needs_more_log: bool
    matches: list[MatchReport]
    set_aside: str = ""  # Why the job is known to have survived it. It then needs no explanation.
    step: str = ""  # The job's step or test that printed it.
    file: str = ""
    other_files: list[str] = field(default_factory=list)  # The other files that have the same failure.
    test: str | None = None  # Its name, if the failure came from a test report.
    other_tests: list[str] = field(default_factory=list)
    flaky: bool = False
    shared_by_several: bool = False  # Its similar matches are unrelated bugs that all quote this error.


@dataclass(frozen=True)
class UnreadFile:
    """Something that may be a log, and could not be read."""

    name: str
    reason: str


@dataclass(frozen=True)
class SetupReport:
    """What the person runs. `read` names the fields that came from the log instead of the request."""

    product: str
    version: str
    platform: str
    read: list[str]
    candidates: list[str]


@dataclass(frozen=True)
class NamedBug:
    id: int
    external_id: str
    title: str


@dataclass(frozen=True)
class UpgradeReport:
    """The nearest release that fixes most of an answer's known bugs of one product.

    `brings` counts the known issues that it has and `version` has not. `page` compares the two.
    """

    product: str
    version: str
    release: str
    advice: str
    fixes: list[NamedBug]
    leaves: list[NamedBug]
    brings: int
    gravest_brought: list[NamedBug]
    page: str


@dataclass(frozen=True)
class Report(HasMatches):
    """`matches` merges those of the `failures`, which come with the likely root cause first."""

    verdict: VerdictName
    summary: str
    matches: list[MatchReport]
    failures: list[FailureReport]
    unexplained: int
    omitted_failures: int
    is_lookup: bool
    possible_regression: bool
    setup: SetupReport
    unread: list[UnreadFile] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    upgrades: list[UpgradeReport] = field(default_factory=list)
    total: int = 0  # How many bugs a search in words found, of which `matches` are the best.
    total_is_exact: bool = True  # False if the search stopped counting, and there are more.

    @property
    def has_one_cause(self) -> bool:
        return sum(not (failure.is_consequence or failure.set_aside) for failure in self.failures) <= 1
