"""Shells, the kernel, systemd, Ansible and Kubernetes."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import LineRole

_ERRNO_TEXTS = (
    "no such file or directory|permission denied|no space left on device|operation not permitted|broken pipe|"
    "connection refused|connection reset by peer|connection timed out|network is unreachable|no route to host|"
    "read-only file system|too many open files|cannot allocate memory|address already in use|out of memory|"
    "device or resource busy|input/output error|exec format error|disk quota exceeded|argument list too long|"
    "resource temporarily unavailable|name or service not known|temporary failure in name resolution|"
    "command not found|unbound variable|bad substitution|bad interpreter|is not recognized as|"
    "deadline exceeded|i/o timeout|no such host|: is a directory|: not a directory|: file exists"
)
_POD_STATES = (
    "CrashLoopBackOff|ImagePullBackOff|ErrImagePull|ErrImageNeverPull|InvalidImageName|OOMKilled|Evicted|"
    "CreateContainerConfigError|CreateContainerError|RunContainerError|ContainerCannotRun|Error"
)

RULES = [
    Rule(
        LineRole.COMMAND,
        "$ |+ |[command]|# timeout=|diff -",
        r"\$ \S|diff -++\w|\++ [\w./\[:]|(?:##)?\[command\]|git .* # timeout=",
    ),
    Rule(
        LineRole.COMMAND,
        "$ |# |:\\",
        r"(?:\(\S++\) )?\[?[\w.-]++@[\w.-]++[: ][^$#]{0,80}[$#] \S|(?:PS )?[A-Z]:\\[^>]*+> ?\w",
    ),
    Rule(LineRole.DIAGNOSTIC, "Warning ", r"(?:\S++ ++){0,4}Warning ++[A-Z][a-zA-Z]++ ++\S"),
    Rule(LineRole.PLAIN, "normal ", r"(?:\S++ ++){0,4}Normal ++[A-Z][a-zA-Z]++ ++\S"),
    Rule(
        LineRole.DIAGNOSTIC,
        _POD_STATES.lower(),
        rf"(?:\S++ ++){{1,2}}\d++/\d++ ++(?:Init:)?(?:{_POD_STATES})\s",
    ),
    Rule(LineRole.DIAGNOSTIC, "failed!|unreachable!|failed: [", r"(?:fatal|failed): \[[^\]]++\]"),
    Rule(LineRole.WRAPPER, "unreachable=", r"\S++ ++: ok=.*(?:failed|unreachable)=[1-9]"),
    Rule(LineRole.PLAIN, "task [", r"(?:TASK|PLAY) \["),
    Rule(
        LineRole.WRAPPER,
        "failed with result|main process exited",
        r"\S++ (?:Failed with result|Main process exited)",
    ),
    Rule(LineRole.DIAGNOSTIC, "killed", r"(?:.*(?:line \d++: ++\d++|:) )?Killed\b"),
    Rule(LineRole.COMPLAINT, _ERRNO_TEXTS, rf"(?i).*(?:{_ERRNO_TEXTS})"),
    Rule(LineRole.COMPLAINT, ": line ", r"\S+: line \d++: "),
]
