"""Build tools: make, Ninja, CMake, Maven, Gradle, Ant, MSBuild, Bazel, sbt, Rake and RPM."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import Role

RULES = [
    Rule(Role.WARNING, "(ignored)", r".*\(ignored\)$"),
    Rule(Role.WRAPPER, "***", r"\S++ \*\*\* (?:.*Error \d|Waiting for unfinished)"),
    Rule(Role.DIAGNOSTIC, "***", r"\S+: \*\*\* \S"),
    Rule(
        Role.WRAPPER, "not remade|build stopped", r"\S++ (?:Target .* not remade|build stopped: subcommand)"
    ),
    Rule(Role.WRAPPER, "failed: ", r"FAILED: (?:\[code=\d++\] )?\S++(?: \S+\.\w++)*+$"),
    Rule(Role.DIAGNOSTIC, "cmake error", r"CMake Error"),
    Rule(Role.WARNING, "cmake warning", r"CMake Warning"),
    Rule(Role.WRAPPER, "configuring incomplete", r"-- Configuring incomplete"),
    # What a build system probes for may well be absent.
    Rule(
        Role.PLAIN,
        "checking |-- ",
        r"[Cc]hecking (?:for|if|whether|.*\.\.\. )|-- (?:Looking|Could NOT|Perform|Check|No )",
    ),
    Rule(
        Role.WRAPPER,
        "failed to execute goal",
        r"Failed to execute goal .*(?:Compilation failure|There (?:are|were|was a) test failure|failed tests?)",
    ),
    Rule(Role.WRAPPER, " failure [|skipped", r".* \.{3,} (?:FAILURE|SKIPPED)"),
    Rule(Role.ASIDE, "[help |mvn <|after correcting", r"\[Help \d|mvn <|After correcting the problems"),
    Rule(Role.BANNER, "what went wrong", r"\* What went wrong:"),
    Rule(Role.BANNER, "execution failed for", r"Execution failed for task"),
    Rule(
        Role.WRAPPER,
        "failed|failing",
        r"(?:Task )?:\S++ FAILED$|There were failing tests|(?:\(.*\) )?Compilation failed(?:; see|$)",
    ),
    Rule(Role.WRAPPER, "exception is:", r"\* Exception is:"),
    Rule(Role.PLAIN, "gradle daemon", r"Starting a Gradle Daemon"),
    Rule(Role.ASIDE, "total time: ", r"Total time: +\d"),
    Rule(Role.BANNER, "aborted!", r"\w++ aborted!"),
    Rule(Role.WRAPPER, "done building", r"Done Building Project"),
    Rule(
        Role.WRAPPER,
        "did not complete",
        r"(?i:failed|error): Build did NOT complete|.*process .* did not complete successfully",
    ),
    Rule(
        Role.WRAPPER, "bad exit status|rpm build err", r"(?:error: )?Bad exit status from|RPM build errors:"
    ),
]
