"""Exceptions and crashes: Java, .NET, Python, Node, Ruby, PHP, Elixir, Go, Rust and native code."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import LineRole

_CLASS = r"(?:[\w$]++(?:\.|::|\\))*+[A-Z][\w$]++(?:(?<=Exception)|(?<=Error)|(?<=Failure))(?<!\bError)(?<!\bFailure)"

RULES = [
    Rule(LineRole.TRACEBACK, "traceback (", r"(?:.*[:|+\"] ?|Exception Group )?Traceback \(most recent"),
    Rule(
        LineRole.CAUSE,
        "caused by|caused: |the above exception|[cause]|inner exception",
        r"(?:[\w.]++: )?(?:Caused by\b|Caused: |During handling of the above|The above exception was|\[cause\]|Inner [Ee]xception)",
    ),
    Rule(LineRole.CAUSE, "─▶", r"[├╰]─▶ "),
    Rule(
        LineRole.WARNING,
        "warning:|deprecated:|notice:",
        r"(?:.*[:)] )?(?:\[\w++\] )?\w*Warning: |(?:PHP )?(?:Deprecated|Notice): ",
    ),
    Rule(LineRole.BANNER, "exception in thread", r'Exception in thread "[^"]*+"$'),
    Rule(LineRole.WRAPPER, "starting applicationcontext", r"Error starting ApplicationContext\. To display"),
    Rule(LineRole.EXCEPTION, ":in `|:in '", r"(?!from )\S+?:\d++:in [`'][^']++': \S"),
    Rule(
        LineRole.EXCEPTION,
        "error)|exception)|(errno::",
        r".* \((?:Errno::\w++|(?:\w++::)*+[A-Z]\w*(?:Error|Exception))\)$",
    ),
    Rule(LineRole.EXCEPTION, "errno::", r"Errno::E\w++"),
    Rule(
        LineRole.EXCEPTION,
        "fatal error|parse error",
        r"(?:PHP )?(?:Fatal|Parse) error: ++Uncaught|PHP (?:Fatal|Parse) error",
    ),
    Rule(LineRole.EXCEPTION, "** (", r"\*\* \([\w.]++\) "),
    Rule(LineRole.EXCEPTION, "panic|exception:", r"(?:panic|Exception):\s|.*?\bpanicked at\s"),
    Rule(LineRole.EXCEPTION, "failed at '", r".*? failed at '"),
    Rule(
        LineRole.EXCEPTION,
        "exception|error|failure",
        rf"(?:\W*+|.*?(?::\s++|\s-\s|\ thread\ \".*\"\ |Uncaught |[Uu]nhandled \w++\.? |\bstack ))"
        rf"{_CLASS}(?::|$| ?[(\[]| at \S)",
    ),
    Rule(
        LineRole.EXCEPTION,
        "uncaught exception|terminate called|exception in thread",
        r".*(?:(?:due to|with an?) uncaught exception|terminate called )|Exception in thread",
    ),
    Rule(
        LineRole.EXCEPTION,
        "assert",
        r".*?(?:[Aa]ssertion|ASSERTION|Assert\.\w++).*\b(?:[Ff]ail(?:ed|ure)|FAILED)\b",
    ),
    Rule(
        LineRole.EXCEPTION,
        "segmentation|sigsegv|sigabrt|sigbus|sigill|sanitizer:|core dumped",
        r"(?!\[signal).*?(?:Segmentation fault|\bSIG(?:SEGV|ABRT|BUS|ILL)\b|Sanitizer: |\(core dumped\))",
    ),
]
