"""Compilers, linkers and linters: gcc, clang, MSVC, C#, TypeScript, javac, Kotlin, Go, Rust and ESLint."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import LineRole

_PLACE = r"(?:[A-Z]:)?[^\s:]++(?::\d++){1,2}"

RULES = [
    Rule(
        LineRole.WRAPPER,
        "ld returned|linker command|symbol(s)",
        r"ld: symbol\(s\) not found|\S++ (?:fatal )?error: (?:ld returned|linker command)",
    ),
    Rule(
        LineRole.WRAPPER,
        "terminated.|errors generated|error generated",
        r"compilation term|.*errors? generated",
    ),
    Rule(LineRole.WRAPPER, "could not compile", r"error: [Cc]ould not compile `"),
    Rule(LineRole.WRAPPER, "failed to run custom", r"error: failed to run custom build command"),
    Rule(LineRole.WRAPPER, "didn't exit succ", r"(?:error: )?[Pp]rocess didn't exit successfully"),
    Rule(LineRole.WRAPPER, "linking with", r"error: linking with \S++ failed"),
    Rule(LineRole.WRAPPER, "unexpected panic", r"error: internal compiler error: unexpected panic"),
    Rule(LineRole.WRAPPER, "treated as errors", r".*warnings being treated as errors"),
    Rule(LineRole.WRAPPER, " error", r"Found \d++ errors?\b|\d++ Error\(s\)|. \d++ problems? \("),
    Rule(
        LineRole.WARNING,
        "warning",
        r"(?:(?!.*\berror:.*arning).{0,300}?[:\])\d] ++|\W*+)(?:[Ww]arning|WARNING)(?: ?\[?[A-Z]*+\d++\]?)?(?::|(?<=warning) [ -])",
    ),
    Rule(
        LineRole.ASIDE,
        "note:|in function|in member|in instan",
        r".{0,300}?: (?:note:|[Ii]n (?:function|member|instan))",
    ),
    Rule(
        LineRole.DIAGNOSTIC,
        "undefined|multiple def|cannot find -l|duplicate symbol",
        r"(?:.*: )?(?:undefined (?:reference to|symbol)|multiple definition of|cannot find -l|duplicate symbol)"
        r"|Undefined symbols",
    ),
    Rule(LineRole.DIAGNOSTIC, "ld: ", r"(?:\S*[/-])?(?:l?ld|gold): (?!warning|note)"),
    Rule(LineRole.DIAGNOSTIC, "e: /|e: file:", r"e: (?:file:)?/\S++"),
    Rule(LineRole.DIAGNOSTIC, ".go:", r"[\w./-]+\.go:\d++:\d++: "),
    Rule(LineRole.DIAGNOSTIC, ".java:[", r"\S+\.java:\[\d++(?:,\d++)?\] (?!.*(?:deprecat|unchecked))"),
    Rule(LineRole.DIAGNOSTIC, "✖", r"\d++:\d++ ++✖"),
    Rule(LineRole.DIAGNOSTIC, ".py:", rf"{_PLACE}: [A-Z]{{1,4}}\d{{3,4}}\b"),
    # Formatters and coverage checks fail a job without the word "error".
    Rule(
        LineRole.COMPLAINT,
        "would reformat|style issues found",
        r"[Ww]ould reformat:? \S|Code style issues found",
    ),
    Rule(
        LineRole.COMPLAINT, "threshold", r"(?i).*(?:coverage threshold .* not met|does not meet .*threshold)"
    ),
    Rule(LineRole.DIAGNOSTIC, "error in ", r"ERROR in \S"),
]
