from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.logs.symptoms import find_symptoms, is_repeat_of
from tests.logs.logs import causes, failures

# Each failure as its program prints it, with the headline that it should get.
FAILURES = {
    "terraform": (
        """\
        │ Error: Invalid count argument
        │
        │   on main.tf line 4, in resource "storage_bucket" "logs":
        │    4:   count = length(var.names)
        │
        │ The "count" value cannot be determined until apply.""",
        "Error: Invalid count argument",
    ),
    "terraform, logged line by line": (
        """\
        level=error msg=Error: Quota exceeded
        level=error
        level=error msg=ErrorCode: Quota.Disk
        level=error msg=Message: the disk cannot be created""",
        "Error: Quota exceeded",
    ),
    "a cloud's reply, in fields": (
        """\
        Error: Quota exceeded
        ErrorCode: Quota.Disk
        Advice: https://errors.example.org/search?code=InvalidDisk.NotSupported
        Message: the disk cannot be created""",
        "Error: Quota exceeded",
    ),
    "go panic": (
        """\
        panic: assignment to entry in nil map
        [signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x4a2]

        goroutine 1 [running]:
        example.org/shop/cart.(*Basket).Add(0xc000010000, {0x4b1, 0x3})
        \t/src/shop/cart/basket.go:41 +0x1d
        main.main()
        \t/src/shop/main.go:9 +0x25""",
        "panic: assignment to entry in nil map",
    ),
    "klog": (
        "E0506 07:08:09.123456  812 sync.go:42] syncing node: listing leases: context deadline exceeded",
        "syncing node: listing leases: context deadline exceeded",
    ),
    "java": (
        """\
        2024-05-06 07:08:09,123 ERROR [main] Checkout stopped
        java.lang.IllegalStateException: basket is closed
        \tat shop.cart.Basket.add(Basket.java:41)
        Caused by: java.io.IOException: Broken pipe
        \tat shop.net.Wire.send(Wire.java:7)
        \t... 3 more""",
        "java.lang.IllegalStateException: basket is closed",
    ),
    "python, chained": (
        """\
        Traceback (most recent call last):
          File "/srv/app/orders.py", line 8, in total
            return prices[sku]
        KeyError: 'sku'

        During handling of the above exception, another exception occurred:

        Traceback (most recent call last):
          File "/srv/app/views.py", line 3, in show
            total()
        shop.Unpriced: no price""",
        "shop.Unpriced: no price",
    ),
    "node": (
        """\
        TypeError: Cannot read properties of undefined (reading 'id')
            at Queue.drain (/srv/app/queue.js:10:3)
            at /srv/app/index.js:4:1""",
        "TypeError: Cannot read properties of undefined (reading 'id')",
    ),
    "npm": (
        """\
        npm ERR! code ERESOLVE
        npm ERR! unable to resolve dependency tree
        npm ERR!
        npm ERR! Could not resolve dependency left-pad""",
        "unable to resolve dependency tree",
    ),
    "rust compiler": (
        """\
        error[E0382]: borrow of moved value: `cart`
         --> src/main.rs:4:20
          |
        4 |     println!("{}", cart);
          |                    ^^^^ value borrowed here after move""",
        "error[E0382]: borrow of moved value: `cart`",
    ),
    "rust panic": (
        """\
        thread 'main' panicked at src/cart.rs:9:5:
        attempt to divide by zero
        note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace""",
        "thread 'main' panicked at src/cart.rs:9:5: attempt to divide by zero",
    ),
    "ansible": (
        'fatal: [web-1]: FAILED! => {"changed": false, "msg": "No package matching \'ngnix\' is available"}',
        "fatal: [web-1]: FAILED! => No package matching 'ngnix' is available",
    ),
    "journald": (
        "May 06 07:08:09 node-a backup[77]: fatal: repository is locked by another process",
        "fatal: repository is locked by another process",
    ),
    "json lines": (
        '{"level":"error","msg":"Reconciler error","error":"secret \\"tls\\" not found"}',
        "Reconciler error",
    ),
}
QUIET = "2024-05-06 07:08:00 INFO all replicas are ready"


@pytest.mark.parametrize(("text", "headline"), FAILURES.values(), ids=FAILURES)
def test_each_kind_of_output_is_one_failure(text, headline):
    assert [(block.span, block.headline) for block in failures(QUIET, text, QUIET)] == [
        ((2, 2 + text.count("\n")), headline)
    ]


@given(st.lists(st.sampled_from(list(FAILURES.values())), max_size=8))
def test_failures_are_told_apart_and_counted_in_any_order(chosen):
    found = failures(*(part for text, _ in chosen for part in (text, QUIET)))
    assert [(block.headline, block.repeats) for block in found] == [
        (headline, chosen.count((text, headline))) for text, headline in dict.fromkeys(chosen)
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Error: bucket exists", "", "Error: role is missing"],
        ["Error: диск заполнен", "", "Error: нет доступа"],
        ["a.c:1:2: error: unknown type name", "b.c:3:4: error: too few arguments"],
        ["10:00:01 ERROR disk is full", "10:00:02 ERROR peer went away"],
        ["10:00:01 ERROR cannot reach the cache", "10:00:01 ERROR unable to sign the token"],
        [FAILURES["node"][0], FAILURES["python, chained"][0]],
        [
            FAILURES["terraform, logged line by line"][0],
            "level=error msg=failed to upload the image: no space",
        ],
    ],
)
def test_neighbouring_failures_stay_apart(lines):
    assert [block.is_consequence for block in failures(*lines)] == [False, False]


def test_consequences_come_after_their_cause():
    found = failures(
        "Error: no space left on device",
        "",
        "FATAL failed to install: failed to run stage: failed to apply the change",
        "make: *** [Makefile:3: install] Error 1",
        QUIET,
        "Error: certificate has expired",
        "",
        "Process completed with exit code 2.",
    )
    assert [(block.span[0], block.is_consequence) for block in found] == [
        (1, False),
        (6, False),
        (3, True),
        (4, True),
        (8, True),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "Tests run: 9, Failures: 2, Errors: 0, Skipped: 1",
        "===== 2 failed, 7 passed in 1.20s =====",
        "Makefile:12: recipe for target 'all' failed",
        "error: aborting due to 2 previous errors",
        "FAIL\texample.org/shop/cart\t0.31s",
        "BUILD FAILED in 4s",
    ],
)
def test_a_runners_summary_is_a_consequence(line):
    assert [block.is_consequence for block in failures("Error: no disk", QUIET, line)] == [False, True]


def test_what_was_printed_last_explains_an_exit_status():
    assert causes(QUIET, "$ ./lint", "cart.py would be reformatted", "Job exited with code 1") == [
        "cart.py would be reformatted"
    ]


def test_an_exit_status_with_nothing_before_it_is_the_failure():
    assert [block.is_consequence for block in failures(QUIET, "Job exited with code 137")] == [False]


@pytest.mark.parametrize(
    "line",
    [
        "Tests run: 5, Failures: 0, Errors: 0, Skipped: 0",
        "tests/test_errors.py::test_invalid_input PASSED [ 50%]",
        "web-1 : ok=4 changed=1 unreachable=0 failed=0",
        "Build succeeded: 0 errors, 2 warnings",
        "10:00:01 INFO retrying: connection refused",
        "Process completed with exit code 0.",
        "go: downloading example.org/cli v20.10.12+incompatible",
        "plugins: anyio-4.6.2, timeout-2.3.1",
        "e79bb959ec00: Already exists",
        "# FAIL:  0",
        "# ERROR: 0",
        "Bestanden! : Fehler: 0, erfolgreich: 5",
        "host: x86_64-unknown-linux-gnu",
    ],
)
def test_a_passing_log_has_no_failure(line):
    assert failures(QUIET, line) == []


@given(st.text(st.one_of(st.characters(), st.sampled_from('\n\\"{}: at Error'))))
def test_any_text_can_be_split(text):
    assert all(1 <= block.span[0] <= block.span[1] <= len(text) + 1 for block in failures(text))


def test_symptoms_leave_out_the_prose_around_them():
    report = dedent("""\
        I get the following error when I apply:
        ```
        level=error msg=Error: Quota exceeded
        level=error
        level=error msg=the disk cannot be created
        ```
        What did you expect to happen?
        No error.""")
    assert find_symptoms(report) == ["Error: Quota exceeded\n\nthe disk cannot be created"]


def test_repeats_and_bare_headlines_fold_into_one_symptom():
    error = 'Error: Invalid plan\n  the attribute tags_all of "{}" changed'
    report = "\n\n".join(["Error: Invalid plan", error.format("shop-api"), error.format("shop-cron")])
    assert find_symptoms(report) == [error.format("shop-api")]
    assert not is_repeat_of(error.format("a").replace("tags_all", "user_data"), error.format("a"))


def test_a_report_without_an_error_has_no_symptom():
    assert find_symptoms("BUILD FAILED in 3s") == []
    assert find_symptoms("The button is missing on small screens, and saving fails silently.") == []


def test_a_python_trace_without_its_heading_is_no_part_of_the_error_above():
    trace = '  File "cart.py", line 4, in total\n    return prices[item]\nKeyError: 7'
    assert len(failures(f"level=fatal msg=the manifest has no key\n{trace}")) == 2


@pytest.mark.parametrize(
    "above",
    [
        "Error: the till is jammed\n\nCaused by:\n    0: no coins\n    1: no notes\n\nStack backtrace:",
        "Fatal error, backtrace:",
    ],
)
def test_a_numbered_backtrace_is_no_list_of_causes(above):
    (failure,) = failures(f"{above}\n   0: shop::till::open\n   1: shop::day::start\n")
    assert [frame.message for frame in failure.frames] == ["0: shop::till::open", "1: shop::day::start"]


def test_a_backtrace_within_a_cause_does_not_end_the_list():
    frames = "".join(f"         {n:3}: 0x1d7{n} - till.wasm!step{n}\n" for n in range(120))
    chain = (
        f"Caused by:\n    0: failed in the guest, with this backtrace:\n{frames}    1: the drawer is stuck"
    )
    (failure,) = failures(f"Error: the till is jammed\n\n{chain}")
    assert len(failure.frames) == 120
    assert failure.cause_lines[-1].message == "1: the drawer is stuck"
    assert "the drawer is stuck" in failure.excerpt
