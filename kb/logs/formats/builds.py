"""Build tools: make, Ninja, CMake, Maven, Gradle, Ant, MSBuild, Bazel, sbt, Rake and RPM."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import LineRole

RULES = [
    Rule(LineRole.WARNING, "(ignored)", r".*\(ignored\)$"),
    Rule(
        LineRole.WRAPPER, "***", r"\S++(?: :)? \*\*\* (?:.*Error \d|\[.*\] \w++ \d++$|Waiting for unfinished)"
    ),
    Rule(LineRole.DIAGNOSTIC, "***", r"\S+ ?: \*\*\* \S"),
    Rule(
        LineRole.WRAPPER,
        "not remade|build stopped",
        r"\S++ (?:Target .* not remade|build stopped: subcommand)",
    ),
    Rule(LineRole.WRAPPER, "failed: ", r"FAILED: (?:\[code=\d++\] )?\S++(?: \S+\.\w++)*+$"),
    Rule(LineRole.DIAGNOSTIC, "cmake error", r"CMake Error"),
    Rule(LineRole.WARNING, "cmake warning", r"CMake Warning"),
    Rule(LineRole.WRAPPER, "configuring incomplete", r"-- Configuring incomplete"),
    # What a build system probes for may well be absent.
    Rule(
        LineRole.PLAIN,
        "checking |-- ",
        r"[Cc]hecking (?:for|if|whether|.*\.\.\. )|-- (?:Looking|Could NOT|Perform|Check|No )",
    ),
    Rule(
        LineRole.WRAPPER,
        "failed to execute goal",
        r"Failed to execute goal .*(?:Compilation failure|There (?:are|were|was a) test failure|failed tests?)",
    ),
    Rule(LineRole.WRAPPER, " failure [|skipped", r".* \.{3,} (?:FAILURE|SKIPPED)"),
    Rule(LineRole.ASIDE, "[help |mvn <|after correcting", r"\[Help \d|mvn <|After correcting the problems"),
    Rule(LineRole.BANNER, "what went wrong", r"\* What went wrong:"),
    Rule(LineRole.BANNER, "execution failed for", r"Execution failed for task"),
    Rule(
        LineRole.WRAPPER,
        "failed|failing",
        r"(?:Task )?:\S++ FAILED$|There were failing tests|(?:\(.*\) )?Compilation failed(?:; see|$)",
    ),
    Rule(LineRole.WRAPPER, "exception is:", r"\* Exception is:"),
    Rule(LineRole.PLAIN, "gradle daemon", r"Starting a Gradle Daemon"),
    Rule(LineRole.ASIDE, "total time: ", r"Total time: +\d"),
    Rule(LineRole.BANNER, "aborted!", r"\w++ aborted!"),
    Rule(LineRole.WRAPPER, "done building", r"Done Building Project"),
    Rule(
        LineRole.WRAPPER,
        "did not complete",
        r"(?i:failed|error): Build did NOT complete|.*process .* did not complete successfully",
    ),
    Rule(
        LineRole.WRAPPER,
        "bad exit status|rpm build err",
        r"(?:error: )?Bad exit status from|RPM build errors:",
    ),
]
