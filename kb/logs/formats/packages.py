"""Package managers: npm, Yarn, pip, apt, dnf, Bundler and Composer."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import LineRole

RULES = [
    Rule(
        LineRole.WRAPPER,
        "lifecycle|failed at the|failed to exec|test failed.",
        r"(?:code )?ELIFECYCLE|Lifecycle script|Failed at the \S++ \S++ script|Failed to exec |Test failed\.  ?See",
    ),
    Rule(
        LineRole.ASIDE,
        "complete log|full report|not a problem with",
        r"A complete log of this run|For a full report see|.*(?:probably|likely) not a problem with",
    ),
    Rule(LineRole.DIAGNOSTIC, "error ", r"error (?!Command failed)[A-Z@\w\"]\S*+ \S"),
    Rule(LineRole.DIAGNOSTIC, "err_pnpm", r"ERR_PNPM_"),
    Rule(
        LineRole.WRAPPER,
        "subprocess-exited|generation-failed|install-failure|wheel-build",
        r"error: [a-z]++(?:-[a-z]++)++$",
    ),
    Rule(
        LineRole.WRAPPER,
        "did not run succ|while generating|while trying to|end of output|lines of output",
        r"× (?:.* did not run successfully|Encountered error while)|\[end of output\]|╰─> \[\d++ lines",
    ),
    Rule(
        LineRole.WRAPPER,
        "building wheel|build wheels|failed to build|errored out|setup.py",
        r"(?:ERROR: )*+(?:Failed building wheel|Could not build wheels|Failed to build (?:installable|\S++$)"
        r"|Command errored out|Running setup.py \w++ for .* error$)",
    ),
    Rule(LineRole.WARNING, "dependency resolver", r"ERROR: pip's dependency resolver"),
    Rule(
        LineRole.WRAPPER,
        "sub-process|errors were encountered|index files failed",
        r"E: Sub-process|Errors were encountered while|[EW]: Some index files failed",
    ),
    Rule(LineRole.DIAGNOSTIC, "E: |Err:", r"E: (?:[A-Z]|(?=\w)[^ -~])|Err:\d++ "),
    Rule(LineRole.WARNING, "W: |debconf: ", r"W: [A-Z]|debconf: "),
    Rule(LineRole.DIAGNOSTIC, "unmet dependencies", r"The following packages have unmet"),
    Rule(
        LineRole.DIAGNOSTIC,
        "no match for|nothing provides|no matching package",
        r"No match for|(?:.*[-:] )?nothing provides|No matching package",
    ),
    Rule(LineRole.WRAPPER, "bundler cannot", r"An error occurred while installing .*Bundler cannot"),
    Rule(LineRole.DIAGNOSTIC, "requirements could not", r"Your requirements could not be resolved"),
]
