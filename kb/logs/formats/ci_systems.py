"""What CI systems themselves say of a job that failed. Their markers of steps are in `kb.logs.jobs`."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import Role

RULES = [
    Rule(Role.WRAPPER, "finished: unstable", r"Finished: UNSTABLE$"),
    Rule(Role.WRAPPER, "due to earlier failure", r'Stage ".*" skipped due to earlier failure'),
    Rule(Role.WRAPPER, "executing test process", r"Error executing test process$"),
    Rule(
        Role.WRAPPER,
        "steps failed|containerfailed",
        r"Some steps failed:$|.*ContainerFailed one or more containers",
    ),
]
