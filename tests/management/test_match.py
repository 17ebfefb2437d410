import gzip
import json
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest

from kb import starter
from kb.models.runs import Run

ROUTE_TABLE = starter.records()[0].symptoms[0].text


UNKNOWN = "panic: the teapot is empty"


def junit(*bodies, output=""):
    cases = (
        f'<testcase name="test_{number}"><failure message="it failed">{escape(body)}</failure><system-out>{escape(output)}</system-out></testcase>'
        for number, body in enumerate(bodies)
    )
    return f'<testsuite name="e2e"><testcase name="fine"/>{"".join(cases)}</testsuite>'


@pytest.mark.parametrize(
    ("log", "status", "expected"),
    [
        ("step one went well\nstep two went well\ndone\n", 0, "No failure"),
        (ROUTE_TABLE, 3, "RHSA-2022:6103"),
        (f"OpenShift Installer 4.11.20\n{ROUTE_TABLE}", 4, "Possible regression"),
        (UNKNOWN, 4, "No known bug"),
        ("", 1, "it is empty"),
        (junit(), 0, "No failure"),
        (junit(ROUTE_TABLE, ROUTE_TABLE), 3, "and 1 more"),
        (junit(ROUTE_TABLE, "1 != 2"), 4, "1 of 2 failures known"),
        (junit(ROUTE_TABLE, output=UNKNOWN), 3, "Bug 2033256"),
        (junit("", output=ROUTE_TABLE), 3, "Bug 2033256"),
        (junit(UNKNOWN, output=f"\n\nINFO later\n{ROUTE_TABLE}"), 4, "1 of 2 failures known"),
        (junit(UNKNOWN).replace("failure", "flakyFailure"), 0, "1 flaky test"),
        ("<testsuite><testcase><error/></testcase></testsuite>", 4, "Not known"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_exit_status_tells_the_answer(run_match, log, status, expected):
    code, printed = run_match(stdin=log)
    assert expected in printed
    assert code == status


def test_a_file_gets_the_answer_of_the_api(run_match, client, settings, tmp_path):
    settings.SITE_URL = "https://bugs.example.com"
    (path := tmp_path / "ci.log.gz").write_bytes(gzip.compress(ROUTE_TABLE.encode()))
    _, printed = run_match(str(path), "--format=json")
    reply = client.post("/api/v1/match", {"text": ROUTE_TABLE}, "application/json").json()
    failures = [each | {"file": str(path), "test": None, "flaky": False} for each in reply["failures"]]
    assert json.loads(printed) == reply | {"failures": failures, "run": None}


def test_a_title_cannot_command_the_terminal(run_match, add_bug):
    error = "Error: the flux capacitor refused a jigawatt surcharge"
    add_bug(title="[red]a\x1b]0;b\x07", symptoms=[{"text": error}])
    assert "[red]a]0;b" in run_match(stdin=error)[1]


def test_a_missing_file_is_named_and_the_others_are_answered(run_match):
    status, printed = run_match("nowhere.log", "-", stdin=ROUTE_TABLE)
    assert (status, "Not read: nowhere.log. No such file" in printed, "2033256" in printed) == (1, True, True)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/junit.xml.gz").write_bytes(gzip.compress(junit(ROUTE_TABLE).encode()))
    (tmp_path / "install.log").write_text(ROUTE_TABLE)
    (tmp_path / "empty.log").touch()
    (tmp_path / "picture.png").write_bytes(b"\x89PNG" + bytes(range(256)))
    (tmp_path / ".env").write_text(UNKNOWN)
    return tmp_path


def test_a_folder_is_read_but_for_what_is_hidden_or_no_log(run_match, folder):
    status, printed = run_match(folder, "--format=markdown")
    assert (status, printed.startswith("**2 of 2 failures known; 2 files read")) == (3, True)
    assert (printed.count("**Known:**"), printed.count("RHSA-2022:6103]")) == (2, 1)
    assert "picture.png" not in printed


def test_a_folder_with_no_log_is_no_success(run_match, tmp_path):
    status, printed = run_match(tmp_path)
    assert (status, "There is no log to look up" in printed) == (1, True)


def test_junit_gets_the_known_bug_once_however_often_it_is_annotated(run_match, tmp_path):
    (path := tmp_path / "junit.xml").write_text(junit(ROUTE_TABLE, UNKNOWN))
    assert run_match(path, "--format=junit", "-o", path) == (4, "")
    known, unknown = ElementTree.parse(path).iter("failure")
    assert known.get("message").startswith("[Known Bugs] Known bug 2033256: ")
    assert (known.get("message").endswith("\nit failed"), known.text.endswith(ROUTE_TABLE)) == (True, True)
    assert (unknown.get("message"), unknown.text) == ("it failed", UNKNOWN)
    assert run_match(path, "--format=junit") == (4, path.read_text())


def test_junit_is_written_without_its_secrets(run_match, tmp_path):
    (path := tmp_path / "junit.xml").write_text(junit("Error: login refused for password=tr0ub4dor-3x"))
    written = run_match(path, "--format=junit")[1]
    assert ("login refused" in written, "tr0ub4dor" in written) == (True, False)


def test_all_the_files_are_one_run(run_match, folder):
    arguments = (folder, "--record", "--name=e2e", "--build=4.9.17", "--platform=aws")
    assert "Recorded as a failed run" in run_match(*arguments)[1]
    assert "Already recorded" in run_match(*arguments)[1]
    assert str(Run.objects.get().target) == "4.9.17 on AWS"


def test_a_passing_run_needs_no_log(run_match):
    assert run_match("--record", "--name=e2e", "--id=7", "--outcome=success")[0] == 0
    assert not Run.objects.get().failed


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--record"], 2, "--name"),
        (["--id=7"], 2, "goes with --record"),
        (["--record", "--name=e2e", "--url=ci/7"], 2, "http://"),
        (["--format=junit"], 2, "none was given"),
        (["--record", "--name=e2e", "nowhere.log"], 1, "not recorded"),
    ],
)
def test_a_refusal_names_its_cause_and_records_nothing(run_match, arguments, status, cause):
    code, printed = run_match(*arguments, stdin=UNKNOWN)
    assert (code, cause in printed, Run.objects.count()) == (status, True, 0)
