"""The ways in which any program, whatever its tool, says that something went wrong."""

import re

from kb.logs.formats.rule import Rule
from kb.logs.roles import LineRole

_GIVES_UP = "failed to|unable to|cannot|can't|can not|could not|couldn't|did not|timed out"
_STATES = (
    "not found|does not exist|doesn't exist|already exists|not permitted|not allowed|not supported|not defined|"
    "not available|not installed|not recognized|not valid|not satisf|no such|denied|refused|forbidden|"
    "unauthorized|exceeded|unavailable|rejected"
)
_SINGLE_WORDS = (
    "fail|error|exception|fatal|panic|abort|crash|invalid|unexpected|undefined|unknown|unsupported|illegal|"
    "killed|was cancel|missing|timeout|mismatch|unrecognized|unresolved|incompatible|corrupt|out of"
)
ERROR_WORDS = f"{_GIVES_UP}|{_STATES}|{_SINGLE_WORDS}"
# This matches up to the start of a clause: the line's start, or what follows a colon, a comma or the like.
_CLAUSE = r"(?:\W*+|.*?(?:[:\]=,;] *+[\"']?| - ))"

RULES = [
    Rule(LineRole.PLAIN, "info: |debug: ", r"(?:INFO|DEBUG): (?!.*(?:Exception|Error:))"),
    # The kernel ends a process with 137 when it runs out of memory, which is more than an exit status says.
    Rule(
        LineRole.DIAGNOSTIC, " 137|=137", r"(?i).*\bexit\w*+ (?:with )?(?:exit )?(?:code|status)?[:= ]*+137\b"
    ),
    Rule(
        LineRole.WRAPPER,
        "exit|returned",
        r"(?i)(?!(?:[^\"'`]*?[a-z]: ){3}|.*(?:failed|unable) to [^:]++: .*: )(?:.*\b(?:exit(?:ed)?|returned|with) (?:with )?(?:a )?(?:non-?zero )?(?:exit |return |error )?"
        r"(?:(?:code|status|value(?: was)?)[:= (']*+|(?<=exited with )|(?<=returned ))-?[1-9]\d*+"
        r"(?: exit status| during \S*+)?\W*+$|.*exited with non-?zero)",
    ),
    Rule(
        LineRole.DIAGNOSTIC,
        "error|fatal|panic",
        r"(?:\W*+|.*?(?:[:\]=)] *+|\d ++| - ))(?:[Ff]atal |[Ii]nternal |[Ss]yntax |[Rr]untime )?"
        r"(?:[Ee]rror|ERROR|[Ff]atal|FATAL|PANIC)(?: ?[\[(][\w ]++[\])]| [A-Z-]*+\d++)? ?(?::|  )"
        r"|\W*+(?:[Ee]rror|ERROR) [\w(][^:]{2,80}:\s",
    ),
    Rule(LineRole.DIAGNOSTIC, "sqlstate|ora-", r"(?:.*\s)?(?:SQLSTATE\[\w{5}\]|ORA-\d{5}):"),
]

# A complaint gives up ("cannot open …"), says "failed with …", or chains reasons with colons.
COMPLAINT = re.compile(
    rf"""(?ix) {_CLAUSE}(?:{_GIVES_UP.replace(" ", "[ ]")}|error\ (?:while|when|in|on|\w+ing)|an?\ \w*+\ ?error\ (?:has\ )?occur)\b
      | .*\b(?:failed|failure|error)(?::\ \S|\ (?:with|because|due\ to|after|to)\b)
      | (?=.*\S:\ .*\S:\ ) | (?:\S+:\ |.*\berr(?:or)?=)(?:.*\b)?(?:{ERROR_WORDS.replace(" ", "[ ]")})"""
)
# A complaint with one of these phrases is only a warning, since the program went on.
CARRIES_ON = re.compile(
    r"(?i).*(?:\b(?:skipping|ignoring|falling back|using (?:the )?default|continuing|will retry with|can be (?:safely )?ignored)\b)"
)

# A line in these words alone, names aside, tells that something failed and not how.
_BOOKKEEPING = frozenset(
    """abnormally aborted aborting above after all an and application are as assertions at attempts been
    build builds checks command compilation compile compiler compiling complete completed detail details
    doctests done due duration during earlier elapsed encountered ended error errors examples exception
    excluded execute execution exit exited exiting fail failed failing failure failures fatal files finished following
    for found had has have ignored in incomplete flaked info information install installation installer is job log
    logs marked min more ms occured occurred of one or out output passed pending previous problem problems
    process programs recipe result results run running script sec seconds see skipped some something specs
    stage status step subtests suite suites summary target task tasks terminated test tests the there time
    times to total uncaught unexpected unhandled unit unknown unsuccessfully warning warnings was went were while with wrong
    your""".split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\W\d_]{2,}")
# These are the names of commands, steps and targets, as in `Command "build" failed`.
_NAMES = re.compile(
    r"""(?:(?<=command )|(?<=step )|(?<=stage )|(?<=task )|(?<=target ))(?:".*"|['`‘].*['`’]|\S++(?= failed))|^\S*makefile:\S++"""
)
_ALL_WRAPPING = re.compile(r"(?:(?:failed|unable) to [^:]++(?::\s*+|$)){3,}+")


def only_reports_failure(lowered: str) -> bool:
    """Whether a line says that something failed, but not how.

    A runner's totals do, and so does a chain such as "failed to a: failed to b: failed to c".
    """
    words = _WORD.finditer(_NAMES.sub("", lowered))
    return all(word[0] in _BOOKKEEPING for word in words) or bool(_ALL_WRAPPING.fullmatch(lowered))
