"""The markers by which each CI system tells of a job's steps."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property


class JobEvent(Enum):
    SYSTEM = auto()  # The marker only shows which system wrote the log.
    STEP = auto()  # A step begins. The pattern's group, if any, is its name.
    ECHOED_STEP = auto()  # A step begins, and its script is printed first.
    ECHO = auto()  # A script is printed.
    ECHO_END = auto()
    HEADING = auto()  # The marker names what follows, and says nothing of what went before.
    PARALLEL = auto()  # From here, steps print at the same time.
    PARALLEL_END = auto()
    CLEAN_UP = auto()  # What follows runs whether the step before it passed or failed.
    STEP_FAILED = auto()
    STEP_PASSED = auto()
    STEP_SKIPPED = auto()  # A step is skipped because the one before it failed.
    JOB_PASSED = auto()
    UNSTABLE = auto()  # The job went on after a failure that still counts.


@dataclass
class Marker:
    """A line by which a CI system reports an event. `cues` are as in `kb.logs.formats.rule.Rule`.

    A `distinct` marker shows which system wrote the log. Any other counts only once that is known.
    """

    event: JobEvent
    cues: str
    pattern: str
    distinct: bool = True

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


@dataclass(eq=False)
class CiSystem:
    """A CI system and its markers. If it `reports_failed_steps`, a step that ends unreported has passed."""

    name: str
    markers: list[Marker]
    reports_failed_steps: bool = True
    refines: str = ""  # The system that its log is taken for until a distinct marker comes.


# This matches the start of a line, or of what follows the system's own time stamp.
_START = r"(?:^|\r|Z\]? (?:\d\d[OE][+ ])?)"
_JENKINS = [
    Marker(JobEvent.PARALLEL, "] parallel", r"\[Pipeline\] parallel", distinct=False),
    Marker(JobEvent.PARALLEL_END, "// parallel", r"\[Pipeline\] // parallel", distinct=False),
    Marker(
        JobEvent.STEP_FAILED,
        "marked build as|script returned|failed in branch",
        r"marked build as failure|ERROR: script returned exit code|Failed in branch ",
        distinct=False,
    ),
    Marker(
        JobEvent.UNSTABLE,
        "unstable",
        r"Finished: UNSTABLE|(?:result to|build as) (?i:unstable)",
        distinct=False,
    ),
    Marker(JobEvent.JOB_PASSED, "finished: success", r"Finished: SUCCESS$", distinct=False),
]

SYSTEMS = [
    CiSystem(
        "GitHub Actions",
        [
            Marker(JobEvent.ECHOED_STEP, "##[group]run ", r"##\[group\](Run .*)"),
            Marker(JobEvent.ECHO_END, "##[endgroup]", r"##\[endgroup\]", distinct=False),
            Marker(
                JobEvent.STEP,
                "post job cleanup|cleaning up orphan",
                r"(Post job cleanup|Cleaning up orphan processes)",
                distinct=False,
            ),
            Marker(
                JobEvent.STEP_FAILED,
                "##[error]|process completed with",
                r"##\[error\]|Process completed with exit code",
                distinct=False,
            ),
        ],
    ),
    CiSystem(
        "Azure Pipelines",
        [
            Marker(JobEvent.STEP, "##[section]start", r"##\[section\]Starting: (.*)"),
            Marker(JobEvent.ECHO, "script contents:", r"Script contents:", distinct=False),
            Marker(
                JobEvent.ECHO_END,
                "starting command output|[command]",
                r"Starting Command Output|\[command\]",
                distinct=False,
            ),
            Marker(JobEvent.STEP_FAILED, "##[error]", r"##\[error\]", distinct=False),
        ],
    ),
    CiSystem(
        "GitLab",
        [
            Marker(JobEvent.SYSTEM, "with gitlab-runner", r"Running with gitlab-runner"),
            Marker(
                JobEvent.CLEAN_UP,
                "section_start:|running after|uploading artifacts|cleaning up |saving cache",
                r"section_start:\d++:(?:after_script|upload_artifacts|archive_cache|cleanup_)"
                r"|Running after.script|(?:Uploading artifacts|Saving cache) for \w++ job|Cleaning up (?:project|file based)",
                distinct=False,
            ),
            Marker(
                JobEvent.STEP,
                "section_start:",
                r"section_start:\d++:((?:prepare|resolve|get|restore|download)_\w++|\w++_script)",
            ),
            Marker(JobEvent.STEP, "$ ", rf"{_START}(\$ .*)", distinct=False),
            Marker(JobEvent.STEP_FAILED, "job failed", r"ERROR: Job failed"),
            Marker(JobEvent.JOB_PASSED, "job succeeded", r"Job succeeded$", distinct=False),
        ],
    ),
    CiSystem(
        "Travis CI",
        [
            Marker(JobEvent.SYSTEM, "travis_fold:start:", r"travis_fold:start:(?:worker|system)_info"),
            Marker(JobEvent.STEP, "travis_time:start", r"travis_time:start:\S*+\s*+(.*)"),
            Marker(
                JobEvent.STEP_FAILED,
                "exited with |no output has been|job has been term",
                r"(?<!build )exited with [1-9]\d*+(?:\.| during)|No output has been received|job has been terminated",
                distinct=False,
            ),
            Marker(JobEvent.STEP_PASSED, "exited with 0", r'" exited with 0\.$', distinct=False),
            Marker(JobEvent.JOB_PASSED, "exited with 0", r"Your build exited with 0", distinct=False),
        ],
    ),
    CiSystem(
        "Buildkite",
        [
            Marker(
                JobEvent.SYSTEM,
                "~~~ preparing|~~~ running",
                rf"{_START}~~~ (?:Preparing (?:working|plugins)|Running (?:commands|script))",
            ),
            Marker(
                JobEvent.STEP, "~~~ ", rf"{_START}~~~ ((?:Preparing|Running|Uploading) .*)", distinct=False
            ),
            Marker(
                JobEvent.HEADING,
                "--- |+++ ",
                rf"{_START}(?:---|\+\+\+) (?!FAIL|PASS|SKIP|[ab]/)(.*)",
                distinct=False,
            ),
            Marker(
                JobEvent.STEP_FAILED, "exited with status", r"Error: The .*exited with status", distinct=False
            ),
        ],
    ),
    CiSystem(
        "Prow",
        [
            Marker(JobEvent.STEP, "running step ", r"\] Running step (\S+)\.$"),
            Marker(JobEvent.STEP_PASSED, "succeeded after", r"\] Step \S++ succeeded after", distinct=False),
            Marker(
                JobEvent.STEP_FAILED,
                "failed after|wrapped process",
                r"\] Step \S++ failed after|wrapped process failed",
                distinct=False,
            ),
            Marker(JobEvent.JOB_PASSED, "job state 'succ", r"Reporting job state 'succeeded'"),
        ],
        reports_failed_steps=False,
    ),
    CiSystem(
        "Jenkins, declarative",
        [
            Marker(JobEvent.CLEAN_UP, "declarative: post", r"\(Declarative: Post Actions\)"),
            Marker(JobEvent.STEP, "(declarative: ", r"\[Pipeline\] \{ \((Declarative: (?!Post).*)\)"),
            Marker(
                JobEvent.STEP,
                "[pipeline] { (",
                r"\[Pipeline\] \{ \((?!Declarative: Post)(.*)\)",
                distinct=False,
            ),
            Marker(JobEvent.STEP_SKIPPED, "due to earlier", r'Stage ".*" skipped due to earlier failure'),
            *_JENKINS,
        ],
        refines="Jenkins, scripted",
    ),
    # A script's `finally` runs further stages after a failure, and nothing in the log tells them apart.
    CiSystem(
        "Jenkins, scripted",
        [
            Marker(JobEvent.STEP, "[pipeline] { (", r"\[Pipeline\] \{ \((?!Declarative: )(.*)\)"),
            *_JENKINS,
        ],
        reports_failed_steps=False,
    ),
    CiSystem(
        "Jenkins, freestyle",
        [
            Marker(JobEvent.SYSTEM, " in workspace ", r"Building (?:.* )?in workspace "),
            Marker(JobEvent.STEP, "] $ ", rf"{_START}\[[^\]]++\] (\$ .*)", distinct=False),
            Marker(JobEvent.CLEAN_UP, "marked build as", r"marked build as failure", distinct=False),
            *_JENKINS,
        ],
    ),
]
CUES = sorted({cue for system in SYSTEMS for marker in system.markers for cue in marker.cues.split("|")})
