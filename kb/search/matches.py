"""What a paste is answered with. Pages, the API and the command all present these."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from kb.models import Bug
from kb.report.schema import UnreadFile


class MatchVerdict(StrEnum):
    KNOWN = "known"
    SIMILAR = "similar"
    NONE = "none"


class Confidence(StrEnum):
    KNOWN = "known"
    SIMILAR = "similar"
    WEAK = "weak"


class MatchedLine(NamedTuple):
    """A line of `Answer.lines`, counted from 1, with the character ranges that the bug's symptom shares."""

    number: int
    text: str
    spans: tuple[tuple[int, int], ...]


class Disagreement(NamedTuple):
    """Where the paste and the bug's symptom disagree. Either side may be empty."""

    pasted: str
    recorded: str


@dataclass(slots=True)
class Match:
    """One bug that is offered for a paste or a failure, with why."""

    bug: Bug  # Its product is loaded, and its `body` is deferred.
    confidence: Confidence
    score: float
    lines: tuple[MatchedLine, ...] = ()
    differences: tuple[Disagreement, ...] = ()
    symptom_id: int | None = None
    by_signature: bool = False
    through_duplicate: Bug | None = None
    probability: float = 0.0
    explanation: str = ""
    is_dismissed: bool = False  # Someone has said "Not this bug" of this failure.


def verdict_of(matches: list[Match]) -> MatchVerdict:
    confidences = {match.confidence for match in matches}
    if Confidence.KNOWN in confidences:
        return MatchVerdict.KNOWN
    return MatchVerdict.SIMILAR if Confidence.SIMILAR in confidences else MatchVerdict.NONE


@dataclass(frozen=True)
class AnsweredFailure:
    """One distinct failure. `lines` are the first and last line numbers of its first occurrence."""

    lines: tuple[int, int]
    headline: str
    excerpt: str
    fingerprint: str  # Equal for failures that differ only in what varies from run to run.
    repeats: int = 1
    is_consequence: bool = False  # It only reports that something before it failed.
    needs_more_log: bool = False  # Several bugs quote all of it, so it cannot tell them apart.
    matches: list[Match] = field(default_factory=list)
    set_aside: str = ""  # If the job survived it, this is a sentence that says what shows so.
    step: str = ""
    file: str = ""
    other_files: list[str] = field(default_factory=list)
    test: str = ""
    other_tests: list[str] = field(default_factory=list)
    is_flaky: bool = False
    shared_by_several: bool = False  # Unrelated bugs quote this same error.

    @property
    def needs_explanation(self) -> bool:
        """Whether it is an error in its own right, which the job did not survive."""
        return not (self.is_consequence or self.set_aside)

    @property
    def is_known(self) -> bool:
        return self.verdict == MatchVerdict.KNOWN

    @property
    def verdict(self) -> MatchVerdict:
        return verdict_of(self.matches)


@dataclass(frozen=True)
class Answer:
    """What the matcher found in a paste. Its texts are redacted, and the likeliest cause comes first."""

    lines: Sequence[str]  # The log without colours and secrets. Far into a long one, most lines are empty.
    matches: list[Match]
    failures: list[AnsweredFailure] = field(default_factory=list)
    # The text was words or an id, so `matches` are plain results and there are no failures.
    is_lookup: bool = False
    omitted_failures: int = 0  # Distinct failures past the stated limit, which were not looked up.
    ruled_out: frozenset[int] = frozenset()  # The bugs whose forbidden phrases the paste holds.
    dismissed: frozenset[int] = frozenset()  # The bugs of which someone said "Not this bug" about it.
    setup_text: str = ""  # The parts of the logs in which to look for the version and the platform.
    files: int = 1
    line_counts: dict[str, int] = field(default_factory=dict)  # By the name of each log that has a failure.
    unread: list[UnreadFile] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> MatchVerdict:
        """The verdict on the paste.

        It leaves out errors that the job survived, which do not explain its end.
        """
        if any(failure.set_aside for failure in self.failures):
            return verdict_of(
                [match for each in self.failures if not each.set_aside for match in each.matches]
            )
        return verdict_of(self.matches)

    @property
    def every_match(self) -> list[Match]:
        """The matches of the paste as a whole, then those of each failure. A bug may come more than once."""
        return [*self.matches, *(match for failure in self.failures for match in failure.matches)]

    @property
    def unexplained(self) -> int:
        """How many failures have nothing known, leaving out consequences and what the job survived."""
        return self.omitted_failures + sum(
            each.needs_explanation and not each.is_known for each in self.failures
        )
