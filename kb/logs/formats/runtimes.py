"""Exceptions and crashes: Java, .NET, Python, Node, Ruby, PHP, Elixir, Go, Rust and native code."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import Role

_CLASS = r"(?:[\w$]++(?:\.|::|\\))*+[A-Z][\w$]++(?:(?<=Exception)|(?<=Error)|(?<=Failure))(?<!\bError)(?<!\bFailure)"

RULES = [
    Rule(Role.TRACEBACK, "traceback (", r"(?:.*[:|+\"] ?|Exception Group )?Traceback \(most recent"),
    Rule(
        Role.CAUSE,
        "caused by|caused: |the above exception|[cause]|inner exception",
        r"(?:[\w.]++: )?(?:Caused by\b|Caused: |During handling of the above|The above exception was|\[cause\]|Inner [Ee]xception)",
    ),
    Rule(
        Role.WARNING,
        "warning:|deprecated:|notice:",
        r"(?:.*[:)] )?(?:\[\w++\] )?\w*Warning: |(?:PHP )?(?:Deprecated|Notice): ",
    ),
    Rule(Role.BANNER, "exception in thread", r'Exception in thread "[^"]*+"$'),
    Rule(Role.WRAPPER, "starting applicationcontext", r"Error starting ApplicationContext\. To display"),
    Rule(Role.EXCEPTION, ":in `|:in '", r"(?!from )\S+?:\d++:in [`'][^']++': \S"),
    Rule(
        Role.EXCEPTION,
        "error)|exception)|(errno::",
        r".* \((?:Errno::\w++|(?:\w++::)*+[A-Z]\w*(?:Error|Exception))\)$",
    ),
    Rule(Role.EXCEPTION, "errno::", r"Errno::E\w++"),
    Rule(
        Role.EXCEPTION,
        "fatal error|parse error",
        r"(?:PHP )?(?:Fatal|Parse) error: ++Uncaught|PHP (?:Fatal|Parse) error",
    ),
    Rule(Role.EXCEPTION, "** (", r"\*\* \([\w.]++\) "),
    Rule(Role.EXCEPTION, "panic|exception:", r"(?:panic|Exception):\s|.*?\bpanicked at\s"),
    Rule(Role.EXCEPTION, "failed at '", r".*? failed at '"),
    Rule(
        Role.EXCEPTION,
        "exception|error|failure",
        rf"(?:\W*+|.*?(?::\s++|\s-\s|\ thread\ \".*\"\ |Uncaught |[Uu]nhandled \w++\.? |\bstack ))"
        rf"{_CLASS}(?::|$| ?[(\[]| at \S)",
    ),
    Rule(
        Role.EXCEPTION,
        "uncaught exception|terminate called|exception in thread",
        r".*(?:(?:due to|with an?) uncaught exception|terminate called )|Exception in thread",
    ),
    Rule(
        Role.EXCEPTION,
        "assert",
        r".*?(?:[Aa]ssertion|ASSERTION|Assert\.\w++).*\b(?:[Ff]ail(?:ed|ure)|FAILED)\b",
    ),
    Rule(
        Role.EXCEPTION,
        "segmentation|sigsegv|sigabrt|sigbus|sigill|sanitizer:|core dumped",
        r"(?!\[signal).*?(?:Segmentation fault|\bSIG(?:SEGV|ABRT|BUS|ILL)\b|Sanitizer: |\(core dumped\))",
    ),
]
