"""Each tool's error as it prints it: one cause, with the right headline, in a long log as in a short one."""

import pytest

from kb.logs.symptoms import find_symptoms, says_nothing
from tests.logs.logs import ROUTINE, causes

# The output, and a part of the headline.
OUTPUTS = {
    "gcc": ("pump.c: In function 'prime':\npump.c:14:9: error: 'valve' undeclared\n   14 |   valve++;\n      |   ^~~~~\nmake: *** [Makefile:3: pump.o] Error 1", "'valve' undeclared"),
    "clang": ("pump.cc:3:10: fatal error: 'valve.h' file not found\n1 error generated.", "'valve.h' file not found"),
    "ld": ("/usr/bin/ld: pump.o: in function `prime':\npump.c:(.text+0x9): undefined reference to `drain'\ncollect2: error: ld returned 1 exit status", "undefined reference to `drain'"),
    "apple ld": ('Undefined symbols for architecture arm64:\n  "_drain", referenced from:\n      _prime in pump.o\nld: symbol(s) not found for architecture arm64\nclang: error: linker command failed with exit code 1 (use -v to see invocation)', "_drain"),
    "msvc": ("pump.obj : error LNK2019: unresolved external symbol drain referenced in function prime", "LNK2019"),
    "c#": ("Cart.cs(12,5): error CS0246: The type or namespace name 'Coupon' could not be found [Shop.csproj]\n\nBuild FAILED.\n\nCart.cs(12,5): error CS0246: The type or namespace name 'Coupon' could not be found [Shop.csproj]\n    0 Warning(s)\n    1 Error(s)", "CS0246"),
    "typescript": ("src/cart.ts:4:7 - error TS2322: Type 'string' is not assignable to type 'number'.\n\n4 const n: number = id;\n        ~\n\nFound 1 error in src/cart.ts:4", "TS2322"),
    "go": ("# example.org/shop\n./cart.go:9:2: undefined: coupon", "undefined: coupon"),
    "kotlin": ("e: file:///src/Cart.kt:9:5 Unresolved reference: coupon", "Unresolved reference"),
    "eslint": ("/src/cart.js\n  9:5  error  'coupon' is not defined  no-undef\n\n✖ 1 problem (1 error, 0 warnings)", "'coupon' is not defined"),
    "cmake": ("CMake Error at CMakeLists.txt:9 (find_package):\n  Could not find a package configuration file provided by \"Valve\"\n\n-- Configuring incomplete, errors occurred!", "Valve"),
    "make": ("make: *** No rule to make target 'valve.h', needed by 'pump.o'.  Stop.", "No rule to make target"),
    "maven": ("[ERROR] COMPILATION ERROR : \n[INFO] -------------------------------\n[ERROR] /src/Cart.java:[7,5] cannot find symbol\n  symbol:   class Coupon\n[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal org.example:compiler:3.1:compile on project shop: Compilation failure\n[ERROR] /src/Cart.java:[7,5] cannot find symbol\n[ERROR]   symbol:   class Coupon\n[ERROR] -> [Help 1]", "cannot find symbol"),
    "gradle": ("> Task :app:mergeDex FAILED\n\nFAILURE: Build failed with an exception.\n\n* What went wrong:\nExecution failed for task ':app:mergeDex'.\n> Duplicate class shop.Cart in two modules\n\n* Try:\n> Run with --stacktrace option to get the stack trace.\n\nBUILD FAILED in 4s", "Duplicate class"),
    "ruby": ("/srv/cart.rb:3:in `total': undefined method `sum' for nil (NoMethodError)\n\tfrom /srv/shop.rb:9:in `checkout'", "undefined method `sum'"),
    "rake": ("rake aborted!\nDon't know how to build task 'ship'", "Don't know how"),
    "php": ("PHP Fatal error:  Uncaught TypeError: count(): Argument #1 must be of type array in /srv/Cart.php:9\nStack trace:\n#0 /srv/Shop.php(4): Cart->total()\n#1 {main}\n  thrown in /srv/Cart.php on line 9", "Argument #1"),
    "npm": ("npm error code ETARGET\nnpm error notarget No matching version found for cartwheel@9.\nnpm error For a full report see:\nnpm error /tmp/report.txt", "No matching version"),
    "npm script": ("Error: Cannot find module 'cartwheel'\nnpm ERR! code ELIFECYCLE\nnpm ERR! errno 1\nnpm ERR! shop@1.0.0 build: `node build.js`\nnpm ERR! Exit status 1\nnpm ERR! Failed at the shop@1.0.0 build script.", "cartwheel"),
    "pip": ("  error: subprocess-exited-with-error\n\n  × Getting requirements to build wheel did not run successfully.\n  │ exit code: 1\n  ╰─> [2 lines of output]\n      Error: valve_config executable not found.\n      [end of output]\n\n  note: This error originates from a subprocess, and is likely not a problem with pip.\nerror: subprocess-exited-with-error", "valve_config"),
    "apt": ("Reading package lists...\nE: Unable to locate package libvalve-dev", "libvalve-dev"),
    "dnf": ("No match for argument: valve-devel", "valve-devel"),
    "shell": ("./ship.sh: line 14: jq: command not found", "jq: command not found"),
    "errno": ("tar: dist/app.img: Wrote only 512 bytes: No space left on device", "No space left"),
    "event": ("  Normal   Pulled       9s  kubelet  Container image already present\n  Warning  FailedMount  8s  kubelet  MountVolume.SetUp for volume \"config\" has no configmap", "FailedMount"),
    "pods": ("NAME        READY   STATUS             RESTARTS   AGE\nshop-7d9c   1/1     Running            0          4m\ncart-5f2a   0/1     CrashLoopBackOff   6          4m", "CrashLoopBackOff"),
    "pytest": ("=========== FAILURES ===========\n__________ test_total __________\n\n    def test_total():\n>       assert total([]) == 0\nE       KeyError: 'the basket has no currency set'\n\ntests/test_cart.py:4: KeyError\n=========== short test summary info ===========\nFAILED tests/test_cart.py::test_total - KeyError: 'the basket has no currency set'\n=========== 1 failed, 8 passed in 0.2s ===========", "KeyError"),
    "unittest": ("======================================\nFAIL: test_total (cart.CartTest)\n--------------------------------------\nTraceback (most recent call last):\n  File \"cart.py\", line 4, in test_total\n    self.assertEqual(total([]), 0)\nAssertionError: None != 0\n\n--------------------------------------\nFAILED (failures=1)", "None != 0"),
    "go test": ("--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: the total is 3, want 4\nFAIL\nFAIL\texample.org/shop\t0.01s", "the total is 3"),
    "jest": ("FAIL src/cart.test.js\n  ● Cart › adds up\n\n    TypeError: basket.items is not iterable\n\n      at total (src/cart.js:4:9)\n\nTests:       1 failed, 8 passed, 9 total", "not iterable"),
    "mocha": ("  8 passing (20ms)\n  1 failing\n\n  1) Cart\n       adds up:\n     AssertionError: expected 3 to equal 4\n      at Context.it (test/cart.js:4:9)", "expected 3 to equal 4"),
    "mocha, cut": ("  1) Cart adds up:\n     Error: the basket has no currency set", "no currency"),
    "go, wrapped": ("Error: the release is locked\nmain.newUpgradeCmd.func2\n\t/src/upgrade.go:9\nexample.org/cli.(*Command).execute\n\t/src/command.go:4\nruntime.goexit\n\t/go/asm.s:1", "release is locked"),
    "logged fields": ("05-06 07:08:09 ERROR [scale.py:8] The actor died\n\n05-06 07:08:09 ERROR [scale.py:8] \tpid: 189\n\n05-06 07:08:09 ERROR [scale.py:8]\n05-06 07:08:09 ERROR [scale.py:8] \tip: 10.0.0.7", "actor died"),
    "quoted command": ("Error: Error running command 'ship --all': exit status 1. Output: msg=\"the manifest has no key\"", "has no key"),
    "gradle's cause": ("* What went wrong:\nCould not open the settings cache.\n> Timeout waiting to lock it. It is in use.\n\nBUILD FAILED in 2s", "Timeout waiting"),
    "conftest": ("ImportError while loading conftest '/src/conftest.py'.\nconftest.py:3: in <module>\n    import cart\nE   ImportError: cannot import name 'total'", "cannot import"),
    "printed report": ('<testcase name="total"><failure message="3 is not 4"/></testcase>', "3 is not 4"),
    "in Russian": ("Ошибка: недостаточно прав", "недостаточно"),
    "in German": ("pump.c:14:9: Fehler: »valve« nicht deklariert", "valve"),
    "black": ("would reformat src/cart.py", "src/cart.py"),
    "coverage": ('Jest: "global" coverage threshold for lines (80%) not met: 71%', "not met"),
    "ansible": ('fatal: [web4]: FAILED! => {"changed": false, "msg": "Missing sudo password"}', "Missing sudo"),
    "rspec": ("Failures:\n\n  1) Cart adds up\n     Failure/Error: expect(total).to eq(4)\n\n       expected: 4\n            got: 3\n     # ./spec/cart_spec.rb:4:in `block'\n\n9 examples, 1 failure", "expect(total)"),
    "killed": ("./ship.sh: line 3:   812 Killed                  node build.js", "Killed"),
}  # fmt: skip


@pytest.mark.parametrize("around", ["", ROUTINE], ids=["short", "long"])
@pytest.mark.parametrize(("output", "headline"), OUTPUTS.values(), ids=OUTPUTS)
def test_each_tool_gives_one_cause(output, headline, around):
    (cause,) = causes(around, output, around)
    assert headline in cause


@pytest.mark.parametrize(("output", "headline"), OUTPUTS.values(), ids=OUTPUTS)
def test_a_report_that_quotes_it_has_the_symptom(output, headline):
    (symptom,) = find_symptoms(f"I tried to build it and got this:\n```\n{output}\n```\nAny idea why?")
    assert headline in symptom


@pytest.mark.parametrize(
    "first", ["gcc", "c#", "go", "ruby", "php", "apt", "shell", "errno", "event", "pytest", "go test", "npm"]
)
@pytest.mark.parametrize(
    "second", ["clang", "typescript", "maven", "rake", "dnf", "pods", "unittest", "jest", "killed"]
)
def test_one_tools_error_never_swallows_the_next(first, second):
    for one, other in (first, second), (second, first):
        found = " ".join(causes(ROUTINE, OUTPUTS[one][0], OUTPUTS[other][0], ROUTINE))
        assert OUTPUTS[one][1] in found
        assert OUTPUTS[other][1] in found


@pytest.mark.parametrize(
    "line",
    [
        " > git fetch --tags origin # timeout=10",
        "+ echo 'ERROR: the upload failed'",
        "checking for valve.h... not found",
        "-- Could NOT find Valve (missing: VALVE_DIR)",
        "cc -Werror -c src/error.c -o error.o",
        "   Compiling error-chain v0.12.4",
        "  ✓ throws an error: when the cart cannot be found",
        "pump.c:3:1: warning: unused variable 'error'",
        'level=success msg="deployment finished"',
        "make: [Makefile:9: clean] Error 1 (ignored)",
    ],
)
def test_what_only_sounds_like_an_error_is_none(line):
    assert causes(ROUTINE, line, ROUTINE) == []


@pytest.mark.parametrize(
    ("text", "is_empty"),
    [
        ("Process completed with exit code 1.", True),
        ("FAILURE: Build failed with an exception.", True),
        ("Please see the log for details.", True),
        ("at java.lang.Thread.run(Thread.java:748)", True),
        ("Error: the lease was rejected\nProcess completed with exit code 1.", False),
        ("lease was renewed by a stale coordinator", False),
    ],
)
def test_a_banner_or_a_closing_line_says_nothing(text, is_empty):
    assert says_nothing(text) == is_empty
