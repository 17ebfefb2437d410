"""Test runners: what they print when a test starts, passes and fails."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import LineRole

# This look-ahead refuses a line that counts any failures, such as "2 failed" or "Errors: 1".
_NONE_FAILED = r"(?!.*(?:\b[1-9]\d*+ (?i:fail|error)|(?i:fail\w*+|errors?)[:=] *+[1-9]))"

RULES = [
    Rule(LineRole.PLAIN, "fail|error", r"\W*+(?i:x?fail\w*+|errors?):\s*+0$"),
    Rule(
        LineRole.PASSED_ON_RETRY,
        "flake|flaky|rerun",
        rf"{_NONE_FAILED}.*(?:Flakes: [1-9]|(?i:passed).*\b[1-9]\d*+ (?:rerun|Flaked))",
    ),
    Rule(LineRole.PASSED, "✓|✔|√|[+] ", r"[✓✔√]|\[\+\] (?!Building|Running)"),
    Rule(
        LineRole.PASSED,
        "PASS|Passed",
        rf"{_NONE_FAILED}(?:(?:--- |\[ *+|\(\d++/\d++\) )?PASS(?:ED)?\b|Passed[ !]|.* PASS(?:ED\b|$)|.*\bTest +#\d++.* Passed)",
    ),
    Rule(LineRole.PASSED, "ok ", r"ok (?:\d| ?\t| +\S++\s++[\d(])|\[ ++OK \] \w++\."),
    Rule(LineRole.PASSED, ".. ok", r".*\.\. ok\b"),
    Rule(LineRole.PASSED, "tests run:", rf"{_NONE_FAILED}Tests run: "),
    Rule(LineRole.PASSED, "•", r"•++(?: \[(?:SLOW TEST|\d)|$)"),
    Rule(LineRole.TEST_START, "=== |[ run |running ", r"=== (?:RUN|CONT) |\[ RUN |Running [\w.$]*Test\w*$"),
    Rule(LineRole.TEST_START, "collected ", r"(?:collecting \.\.\. )?collected \d++ items?$"),
    Rule(LineRole.TEST_START, "standard_|stdout |stderr ", r".* STANDARD_(?:OUT|ERROR)$|std(?:out|err) \| "),
    Rule(LineRole.WRAPPER, "tests run:|fail\t|test result:", r"Tests run: |FAIL\t\S|test result: FAILED"),
    Rule(
        LineRole.WRAPPER,
        "failed|failure",
        r"[-=⎯!_ ]{4,}.*(?i:failed|failures?)\b.*[-=⎯!_]{4}$|Failed! ++- Failed:",
    ),
    Rule(
        LineRole.WRAPPER, "failed:|failures:|errors:", rf"(?!{_NONE_FAILED})(?:.*?[A-Za-z]: +\d++[,. ]){{3}}"
    ),
    Rule(
        LineRole.WRAPPER,
        "to rerun pass|potentially fixable",
        r"error: \w++ failed, to rerun|\d++ errors?.* potentially fixable",
    ),
    Rule(LineRole.TEST, "importerror while", r"ImportError while (?:loading conftest|importing test module)"),
    Rule(LineRole.WRAPPER, "tests failed during", r"One or more tests failed during"),
    Rule(LineRole.ASIDE, "rspec ./|SKIPPED [|Pending: (", r"rspec \./|SKIPPED \[|Pending: \("),
    Rule(LineRole.TEST, "____", r"_{4,} (?!summary)\S.* _{4,}$"),
    Rule(LineRole.TEST, "stdout ----", r"---- \S++ stdout ----"),
    Rule(LineRole.TEST, "●", r"● (?!Console|\S+\.(?:service|socket|mount|timer))"),
    Rule(LineRole.TEST, "•", r"•!? ?(?:Failure|Panic|\[(?:FAILED|PANICKED|TIMEDOUT))"),
    Rule(LineRole.TEST, "✖|✗|✘|×|✕|[-] ", r"[✖✗✘×✕] ++\S|\[-\] \S"),
    Rule(LineRole.TEST, "not ok", r"not ok \d(?!.*# (?i:TODO|SKIP))"),
    Rule(LineRole.TEST, "failed ", r"Failed [\w.]++(?:\(.*\))? \[[<\d]|# ++Failed test"),
    Rule(LineRole.TEST, ") test |) error:|) failure:", r"\d++\) (?:test .*\)$|Error:|Failure:)"),
    Rule(LineRole.TEST, "error: test|error test|error at ", r"ERROR: test\w*+ \(|ERROR at \w++ of"),
    Rule(
        LineRole.TEST,
        "fail|error!",
        r"\W*+(?:FAIL(?:ED|URE)?\b|\[Fail\])(?!! =>)"
        r"|.*(?:\s(?:FAILED!?|FAIL|\[FAIL\]|\*\*\* FAILED \*\*\*)(?:$| +\[ *\d+%\]$)|<<< (?:FAILURE|ERROR)!|\*\*\*Failed)",
    ),
    Rule(LineRole.DIAGNOSTIC, "failed asserting|failure/error", r"Failed asserting|Failure/Error:"),
    # A test report that is read as a log, such as one that a job printed, must not pass.
    Rule(LineRole.DIAGNOSTIC, "<failure|<error ", r".*<(?:failure[ />]|error (?:message|type)=)"),
    Rule(LineRole.DIAGNOSTIC, "E   ", r"E {3}"),
]

# Mocha, RSpec and PHPUnit number their failures as `1) …`. People number their steps too, so this is no rule:
# `kb.logs.continuation` applies it only among failed tests.
NUMBERED = r"\d++\) \S"
