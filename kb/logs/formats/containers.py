"""Docker, Podman and their image builds."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import LineRole

RULES = [
    Rule(LineRole.PLAIN, "step |] run ", r"(?i:step) \d++/\d++ ?: [A-Z]{3,} |#\d++ \[[^\]]++\] [A-Z]{3,} "),
    Rule(LineRole.PLAIN, "' locally", r"Unable to find image '.*' locally$"),
    Rule(LineRole.PLAIN, ": already exists", r"[0-9a-f]{12}: Already exists$"),
    Rule(LineRole.WRAPPER, "waiting for container", r"error waiting for container: context cancel"),
]
