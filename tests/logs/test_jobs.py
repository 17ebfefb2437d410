"""A job's steps and tests decide which errors it survived, and which ended it."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.logs import pieces
from kb.logs.reader import read_log
from kb.logs.reading_ahead import pieces_read_ahead
from tests.logs.logs import ROUTINE, causes, failures

HARMLESS = "ERROR: the cache server refused the handshake"
CAUSE = "ERROR: the signing key has expired"
LATER = "ERROR: no report was found to upload"

# In each, HARMLESS is printed by a step that passes, and CAUSE by the one that fails.
JOBS = {
    "github": ["##[group]Run ./warm", "echo 'Error: it failed: badly'", "##[endgroup]", HARMLESS, "##[group]Run ./ship", "./ship", "##[endgroup]", CAUSE, "##[error]Process completed with exit code 1.", "Post job cleanup."],
    "azure": ["##[section]Starting: Warm", "Script contents:", "echo 'Error: it failed: badly'", "====== Starting Command Output ======", HARMLESS, "##[section]Finishing: Warm", "##[section]Starting: Ship", CAUSE, "##[error]Bash exited with code '1'.", "##[section]Finishing: Ship"],
    "gitlab": ["Running with gitlab-runner 17.0.0", "section_start:1:step_script\r\x1b[0KExecuting", "$ ./warm", HARMLESS, "$ ./ship", CAUSE, "section_end:2:step_script", "section_start:2:after_script\r\x1b[0KRunning after_script", "$ ./upload", LATER, "ERROR: Job failed: exit code 1"],
    "buildkite": ["\x1b_bk;t=1\x07~~~ Preparing working directory", HARMLESS, "\x1b_bk;t=2\x07~~~ Running commands", "--- :ship: Ship", CAUSE, "^^^ +++", "🚨 Error: The command exited with status 1"],
    "jenkins": ["[Pipeline] { (Declarative: Checkout SCM)", "[Pipeline] { (Warm)", "+ ./warm", HARMLESS, "[Pipeline] { (Ship)", "+ ./ship", CAUSE, "[Pipeline] { (Tag)", 'Stage "Tag" skipped due to earlier failure(s)', "[Pipeline] { (Declarative: Post Actions)", LATER, "ERROR: script returned exit code 1", "Finished: FAILURE"],
    "freestyle": ["Building in workspace /ws", HARMLESS, "[ws] $ /bin/sh -xe /tmp/job.sh", CAUSE, "Build step 'Execute shell' marked build as failure", LATER, "Finished: FAILURE"],
    "travis": ["travis_fold:start:worker_info", "travis_time:start:1\r$ ./warm", HARMLESS, "travis_time:start:2\r$ ./ship", CAUSE, 'The command "./ship" exited with 1.', "Done. Your build exited with 1."],
    "prow": ["INFO[2024-05-06T07:08:09Z] Running step warm.", HARMLESS, "INFO[2024-05-06T07:08:10Z] Step warm succeeded after 1s.", "INFO[2024-05-06T07:08:10Z] Running step ship.", CAUSE, "INFO[2024-05-06T07:08:11Z] Step ship failed after 1s."],
}  # fmt: skip


@pytest.mark.parametrize("filler", ["", ROUTINE], ids=["short", "long"])
@pytest.mark.parametrize("lines", JOBS.values(), ids=JOBS)
def test_the_failed_step_has_the_cause_and_a_passed_one_is_set_aside(lines, filler):
    log = "\n".join(lines).replace(CAUSE, f"{filler}\n{CAUSE}")
    assert causes(log) == [CAUSE]
    assert [each.headline for each in failures(log) if each.set_aside] == [HARMLESS]


def test_a_failure_names_its_step():
    assert failures(*JOBS["github"])[0].step_name == "Run ./ship"


def test_a_second_failed_step_is_not_explained_by_the_first():
    second = [
        "##[group]Run ./lint",
        "##[endgroup]",
        "cart.py would be reformatted",
        "##[error]Process completed with exit code 1.",
    ]
    assert set(causes(*JOBS["github"][:-1], *second)) == {CAUSE, "cart.py would be reformatted"}


def test_a_scripted_pipeline_shows_no_stage_to_have_passed():
    log = [
        "[Pipeline] { (Ship)",
        CAUSE,
        "[Pipeline] { (Clean up)",
        LATER,
        "ERROR: script returned exit code 1",
    ]
    assert set(causes(*log)) == {CAUSE, LATER}


def test_a_log_that_was_cut_sets_nothing_aside_at_its_ends():
    assert set(causes(HARMLESS, "##[group]Run ./ship", "##[endgroup]", CAUSE)) == {HARMLESS, CAUSE}


@pytest.mark.parametrize("last", ["Finished: SUCCESS", "Finished: UNSTABLE"])
def test_only_a_job_that_passed_survived_everything(last):
    log = ["Building in workspace /ws", "[ws] $ mvn test", CAUSE, "[ws] $ ./tag", last]
    assert causes(*log) == [CAUSE] * last.endswith("UNSTABLE")


@pytest.mark.parametrize(
    ("before", "after", "is_survived"),
    [
        ("=== RUN   TestWarm", "--- PASS: TestWarm (0.01s)", True),
        ("  ✓ adds up", "  ✓ warms the cache", True),
        ("[INFO] Running shop.WarmTest", "[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0", True),
        ("[INFO] Running shop.WarmTest", "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0", False),
        ("Compiling", "  ✓ warms the cache", False),
        ("  ✓ adds up", "Done", False),
        ("Fetching", "Retrying in 2 seconds\nDownloaded the cache", True),
        ("Fetching", "Retrying in 2 seconds", False),
        ("Fetching", "Downloaded the other thing", False),
        ("collected 9 items", "===== 9 passed, 1 rerun in 2.01s =====", True),
    ],
)
@pytest.mark.parametrize("filler", ["", ROUTINE], ids=["short", "long"])
def test_only_a_passed_test_or_a_retry_that_worked_sets_an_error_aside(before, after, is_survived, filler):
    assert causes(filler, before, HARMLESS, after, filler) == [HARMLESS] * (not is_survived)


def test_an_error_that_a_passing_and_a_failing_test_both_print_stands():
    log = [
        "=== RUN   TestA",
        HARMLESS,
        "--- PASS: TestA (0s)",
        "=== RUN   TestB",
        HARMLESS,
        "--- FAIL: TestB (0s)",
    ]
    (failure,) = [each for each in failures(*log) if each.headline == HARMLESS]
    assert (failure.span, failure.repeats, failure.set_aside) == ((5, 5), 2, "")


def test_two_tests_with_one_stock_message_are_two_failures():
    log = [
        line
        for name in "AB"
        for line in (f"shop.{name}Test > adds FAILED", "    java.lang.AssertionError: expected true")
    ]
    assert len(causes(*log)) == 2


@given(st.sampled_from(list(JOBS.values())), st.integers(150, 600))
def test_where_a_log_is_cut_into_pieces_changes_nothing(lines, size):
    log = "\n".join(lines).replace(CAUSE, f"{ROUTINE[:900]}\n{CAUSE}\n    at shop.Key.sign(Key.java:4)")
    whole = [(each.span, each.fingerprint, each.set_aside) for each in failures(log)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "PIECE_SIZE", size)
        assert [(each.span, each.fingerprint, each.set_aside) for each in failures(log)] == whole


def test_a_secret_that_crosses_two_pieces_is_removed(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_SIZE", 100)
    key = "\n".join(
        [
            "-----BEGIN PRIVATE KEY-----",
            *["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"] * 9,
            "-----END PRIVATE KEY-----",
        ]
    )
    assert b"MIIE" not in b"".join(piece.data for piece in pieces.pieces_of([key]))


def test_an_unstable_build_has_a_cause():
    assert causes(
        "[Pipeline] sh", "+ ./check", "2 files differ", "[Pipeline] End of Pipeline", "Finished: UNSTABLE"
    )


def test_what_pytests_first_test_prints_is_set_aside_if_it_passes():
    log = ["collected 2 items", f"test_a.py::test_ok {HARMLESS}", "PASSED", "test_a.py::test_sum FAILED"]
    assert causes(*log) == [log[-1]]


def test_backspaces_are_no_part_of_a_headline():
    assert causes(CAUSE.replace("key", "\b\bkey")) == [CAUSE]


def test_a_log_that_is_read_ahead_gives_the_same_failures(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_SIZE", 3000)
    errors = (
        f"Error: the {part} is missing\n    at open (src/{part}.js:4:9)" for part in ("cart", "shop", "till")
    )
    text = f"\n{ROUTINE}\n".join(["password=hunter2hunter2", *errors, "Process completed with exit code 1."])
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        ahead = read_log(pieces_read_ahead([text], pool, ahead=3))
    alone = read_log(pieces.pieces_of([text]))
    assert len(ahead.failures) == 4
    assert [(each.span, each.excerpt) for each in ahead.failures] == [
        (each.span, each.excerpt) for each in alone.failures
    ]
    assert list(ahead.lines) == list(alone.lines)


def _stage(name, *lines):
    return "\n".join([f"[Pipeline] {{ ({name})", *lines, "[Pipeline] }", "[Pipeline] // stage"])


@pytest.mark.parametrize(
    "later",
    [_stage("Ship", 'Stage "Ship" skipped due to earlier failure(s)'), _stage("Declarative: Post Actions")],
)
def test_a_pipeline_may_show_only_at_its_end_that_it_is_declarative(later):
    stages = [
        _stage("Prepare", "Error: No such container: old-db"),
        _stage("Build", "Error: the linker is gone"),
    ]
    assert causes(*stages, later, "ERROR: script returned exit code 1") == ["Error: the linker is gone"]


def test_a_reason_that_the_system_gives_after_cleaning_up_is_a_cause():
    start = "Running with gitlab-runner 17\nsection_start:1:step_script\n$ make\nError: the mirror is slow"
    end = "section_start:2:cleanup_files\nERROR: Job failed: execution took longer than 1h0m0s seconds"
    assert any("took longer" in each for each in causes(start, end))


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("##[group]Run make\n##[endgroup]", "##[error]Process completed with exit code 1."),
        (
            "[Pipeline] { (Build)",
            '[Pipeline] { (Ship)\nStage "Ship" skipped due to earlier failure(s)\n'
            "[Pipeline] { (Declarative: Post Actions)\nERROR: script returned exit code 1",
        ),
        (
            "INFO[2026-01-01T10:00:01Z] Running step test.",
            "error: wrapped process failed: exit status 1\nINFO[2026-01-01T10:00:09Z] Step test failed after 8s.",
        ),
    ],
    ids=["GitHub Actions", "Jenkins", "Prow"],
)
def test_an_error_long_before_a_quiet_end_is_not_the_only_cause(start, end):
    error, last = "Error: the mirror is slow", "Coverage is 71%, below 80%"
    assert set(causes(start, error, ROUTINE, last, end)) == {error, last}


DIFF = "diff --git a/go.sum b/go.sum\nindex 1a2b..3c4d 100644\n--- a/go.sum\n+++ b/go.sum\n@@ -1 +1 @@\n-old\n+ new"
IN_A_STEP = "##[group]Run ./check\n./check\n##[endgroup]\n{}\n##[error]Process completed with exit code 1."


@pytest.mark.parametrize("job", [IN_A_STEP, "{}\nmake: *** [Makefile:3: check] Error 1"], ids=["CI", "make"])
@pytest.mark.parametrize("filler", ["", ROUTINE], ids=["short", "long"])
@pytest.mark.parametrize(
    ("later", "blamed"),
    [
        (DIFF, "diff --git a/go.sum b/go.sum"),
        (
            "--- app.py\t2024-05-06\n+++ app.py\t2024-05-07\n@@ -1 +1 @@\n-x=1\n+x = 1",
            "+++ app.py\t2024-05-07",
        ),
        ("+ true\n+ grep -q ready state.txt", "+ grep -q ready state.txt"),
        ("+ ./lint --names\ncmd/main.go", "cmd/main.go"),
    ],
    ids=["git", "formatter", "silent command", "command's output"],
)
def test_a_command_that_runs_after_an_error_may_be_the_cause(job, filler, later, blamed):
    assert set(causes(job.format(f"{filler}\n{HARMLESS}\n{later}"))) == {HARMLESS, blamed}


@pytest.mark.parametrize(
    "later",
    [
        "Finished in 3 seconds",
        "+ status=1\n+ docker compose down\nStopped\n+ exit 1",
        "+ cleanup\n+ docker compose down\nStopped",
        "make: *** [Makefile:3: ship] Error 1\n+ docker compose down\nStopped",
    ],
)
def test_what_handles_an_error_is_no_further_cause(later):
    assert causes(IN_A_STEP.format(f"{CAUSE}\n{later}")) == [CAUSE]


def test_a_diff_that_ends_a_plain_log_after_an_error_may_be_the_cause():
    assert set(causes(ROUTINE, HARMLESS, DIFF)) == {HARMLESS, "diff --git a/go.sum b/go.sum"}
    assert causes(ROUTINE, DIFF, CAUSE) == [CAUSE]
    assert causes(ROUTINE, DIFF) == []
