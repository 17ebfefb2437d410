"""Test runners: what they print when a test starts, passes and fails."""

from kb.logs.formats.rule import Rule
from kb.logs.roles import Role

# This look-ahead refuses a line that counts any failures, such as "2 failed" or "Errors: 1".
_NONE_FAILED = r"(?!.*(?:\b[1-9]\d*+ (?i:fail|error)|(?i:fail\w*+|errors?)[:=] *+[1-9]))"

RULES = [
    Rule(Role.PLAIN, "fail|error", r"\W*+(?i:x?fail\w*+|errors?):\s*+0$"),
    Rule(
        Role.PASSED_ON_RETRY,
        "flake|flaky|rerun",
        rf"{_NONE_FAILED}.*(?:Flakes: [1-9]|(?i:passed).*\b[1-9]\d*+ (?:rerun|Flaked))",
    ),
    Rule(Role.PASSED, "✓|✔|√|[+] ", r"[✓✔√]|\[\+\] (?!Building|Running)"),
    Rule(
        Role.PASSED,
        "PASS|Passed",
        rf"{_NONE_FAILED}(?:(?:--- |\[ *+|\(\d++/\d++\) )?PASS(?:ED)?\b|Passed[ !]|.* PASS(?:ED\b|$)|.*\bTest +#\d++.* Passed)",
    ),
    Rule(Role.PASSED, "ok ", r"ok (?:\d| ?\t| +\S++\s++[\d(])|\[ ++OK \] \w++\."),
    Rule(Role.PASSED, ".. ok", r".*\.\. ok\b"),
    Rule(Role.PASSED, "tests run:", rf"{_NONE_FAILED}Tests run: "),
    Rule(Role.PASSED, "•", r"•++(?: \[(?:SLOW TEST|\d)|$)"),
    Rule(Role.TEST_START, "=== |[ run |running ", r"=== (?:RUN|CONT) |\[ RUN |Running [\w.$]*Test\w*$"),
    Rule(Role.TEST_START, "collected ", r"(?:collecting \.\.\. )?collected \d++ items?$"),
    Rule(Role.TEST_START, "standard_|stdout |stderr ", r".* STANDARD_(?:OUT|ERROR)$|std(?:out|err) \| "),
    Rule(Role.WRAPPER, "tests run:|fail\t|test result:", r"Tests run: |FAIL\t\S|test result: FAILED"),
    Rule(
        Role.WRAPPER,
        "failed|failure",
        r"[-=⎯!_ ]{4,}.*(?i:failed|failures?)\b.*[-=⎯!_]{4}$|Failed! ++- Failed:",
    ),
    Rule(Role.WRAPPER, "failed:|failures:|errors:", rf"(?!{_NONE_FAILED})(?:.*?[A-Za-z]: +\d++[,. ]){{3}}"),
    Rule(
        Role.WRAPPER,
        "to rerun pass|potentially fixable",
        r"error: \w++ failed, to rerun|\d++ errors?.* potentially fixable",
    ),
    Rule(Role.TEST, "importerror while", r"ImportError while (?:loading conftest|importing test module)"),
    Rule(Role.WRAPPER, "tests failed during", r"One or more tests failed during"),
    Rule(Role.ASIDE, "rspec ./|SKIPPED [|Pending: (", r"rspec \./|SKIPPED \[|Pending: \("),
    Rule(Role.TEST, "____", r"_{4,} (?!summary)\S.* _{4,}$"),
    Rule(Role.TEST, "stdout ----", r"---- \S++ stdout ----"),
    Rule(Role.TEST, "●", r"● (?!Console|\S+\.(?:service|socket|mount|timer))"),
    Rule(Role.TEST, "•", r"•!? ?(?:Failure|Panic|\[(?:FAILED|PANICKED|TIMEDOUT))"),
    Rule(Role.TEST, "✖|✗|✘|×|✕|[-] ", r"[✖✗✘×✕] ++\S|\[-\] \S"),
    Rule(Role.TEST, "not ok", r"not ok \d(?!.*# (?i:TODO|SKIP))"),
    Rule(Role.TEST, "failed ", r"Failed [\w.]++(?:\(.*\))? \[[<\d]|# ++Failed test"),
    Rule(Role.TEST, ") test |) error:|) failure:", r"\d++\) (?:test .*\)$|Error:|Failure:)"),
    Rule(Role.TEST, "error: test|error test|error at ", r"ERROR: test\w*+ \(|ERROR at \w++ of"),
    Rule(
        Role.TEST,
        "fail|error!",
        r"\W*+(?:FAIL(?:ED|URE)?\b|\[Fail\])(?!! =>)"
        r"|.*(?:\s(?:FAILED!?|FAIL|\[FAIL\]|\*\*\* FAILED \*\*\*)(?:$| +\[ *\d+%\]$)|<<< (?:FAILURE|ERROR)!|\*\*\*Failed)",
    ),
    Rule(Role.DIAGNOSTIC, "failed asserting|failure/error", r"Failed asserting|Failure/Error:"),
    # A test report that is read as a log, such as one that a job printed, must not pass.
    Rule(Role.DIAGNOSTIC, "<failure|<error ", r".*<(?:failure[ />]|error (?:message|type)=)"),
    Rule(Role.DIAGNOSTIC, "E   ", r"E {3}"),
]

# Mocha, RSpec and PHPUnit number their failures as `1) …`. People number their steps too, so this is no rule:
# `kb.logs.continuation` applies it only among failed tests.
NUMBERED = r"\d++\) \S"
