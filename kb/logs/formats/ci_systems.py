"""What CI systems themselves say of a job that failed. Their markers of steps are in `kb.logs.jobs`."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import LineRole

RULES = [
    # A checkout prints its commit, whose subject often names the error that it fixes.
    Rule(
        LineRole.PLAIN,
        "head is now at |head position was |commit message: |author: ",
        r'(?:HEAD is now at|Previous HEAD position was) [\da-f]{7}|Commit message: "|Author: .*<\S+>$',
    ),
    Rule(LineRole.WRAPPER, "finished: unstable", r"Finished: UNSTABLE$"),
    Rule(LineRole.WRAPPER, "due to earlier failure", r'Stage ".*" skipped due to earlier failure'),
    Rule(LineRole.WRAPPER, "executing test process", r"Error executing test process$"),
    Rule(
        LineRole.WRAPPER,
        "steps failed|containerfailed",
        r"Some steps failed:$|.*ContainerFailed one or more containers",
    ),
]
