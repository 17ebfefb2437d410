"""What CI systems themselves say of a job that failed. Their markers of steps are in `kb.logs.jobs`."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import LineRole

RULES = [
    Rule(LineRole.WRAPPER, "finished: unstable", r"Finished: UNSTABLE$"),
    Rule(LineRole.WRAPPER, "due to earlier failure", r'Stage ".*" skipped due to earlier failure'),
    Rule(LineRole.WRAPPER, "executing test process", r"Error executing test process$"),
    Rule(
        LineRole.WRAPPER,
        "steps failed|containerfailed",
        r"Some steps failed:$|.*ContainerFailed one or more containers",
    ),
]
