"""The page, the API and the command take the same files, and give the same answer."""

import itertools
import json
import lzma

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from kb.answers import files
from kb.models.runs import Run
from tests.files.packing import COMPRESSORS, tarred, zipped

KNOWN = b"Error: cannot attach volume pantry-data: the storage controller rejected the lease\n"
NEW = b"Error: the signing key of the release has expired\n"
CLEAN = b"All 12 parts were copied\nDone\n"


@pytest.fixture(autouse=True)
def bug(add_bug):
    return add_bug(
        id="lease",
        body=KNOWN.decode(),
        product="OpenShift",
        affects=["4.14.1"],
        fixed_in=["4.14.9"],
        status="closed",
        resolution="fixed",
    )


@pytest.fixture
def folder(tmp_path):
    def fill(contents):
        for name, content in contents.items():
            (tmp_path / name).write_bytes(content)
        return str(tmp_path)

    return fill


def test_a_failure_names_its_file_and_a_shared_one_is_shown_once(client):
    uploads = [
        SimpleUploadedFile("logs.zip", zipped({"a.log": KNOWN, "b.log": KNOWN + b"\n" + NEW})),
        SimpleUploadedFile("c.log", CLEAN),
    ]
    report = client.post("/api/v1/match", {"file": uploads}).json()
    assert [(each["verdict"], each["file"], each["other_files"]) for each in report["failures"]] == [
        ("known", "logs.zip/a.log", ["logs.zip/b.log"]),
        ("none", "logs.zip/b.log", []),
    ]
    assert report["summary"] == "1 of 2 failures known; 3 files read"
    for upload in uploads:
        upload.seek(0)
    assert "logs.zip/a.log and 1 more" in client.post("/", {"file": uploads}).text


def test_a_must_gather_gives_its_version_and_platform(client):
    config = "mg/cluster-scoped-resources/config.openshift.io"
    data = tarred({
        f"{config}/clusterversions.yaml": b"items:\n- status:\n    desired: {version: 4.14.7}\n    history: [{version: 4.13.2}]\n",
        f"{config}/infrastructures/cluster.yaml": b"status:\n  platformStatus: {type: AWS}\n",
        "mg/namespaces/shop/core/crd.yaml": b"description: 'Error: set when a sync failed: see status'\n",
        "mg/namespaces/shop/pods/a/a/a/logs/current.log": b"Cluster version is 4.13.2\n" + KNOWN,
    })  # fmt: skip
    report = client.post("/api/v1/match", COMPRESSORS["gz"](data), "application/gzip").json()
    assert (report["setup"]["version"], report["setup"]["platform"], report["unexplained"]) == (
        "4.14.7",
        "AWS",
        0,
    )
    assert report["matches"][0]["version_verdict"]["status"] == "affected"


def test_utf16_and_xz_logs_in_a_folder_fail_the_run(run_match, folder):
    path = folder({"a.log": CLEAN, "b.log": KNOWN.decode().encode("utf-16"), "c.xz": lzma.compress(NEW)})
    status, printed = run_match(path, "--record", "--name=e2e")
    assert (status, "1 of 2 failures known" in printed, Run.objects.get().failed) == (4, True, True)


@pytest.mark.parametrize(
    ("other", "outcome", "runs"),
    [(CLEAN, [], 0), (CLEAN, ["--outcome=passed"], 0), (CLEAN, ["--outcome=timedout"], 1), (KNOWN, [], 1)],
)
def test_unread_is_never_passed(run_match, folder, other, outcome, runs):
    path = folder({"a.log": other, "b.xz": lzma.compress(NEW)[:30]})
    status, printed = run_match(path, "--record", "--name=e2e", *outcome)
    assert (status, "b.xz. It is damaged" in printed) == (1, True)
    assert list(Run.objects.values_list("failed", flat=True)) == [True] * runs


def test_past_the_limit_the_other_failed_tests_are_counted_and_the_run_is_recorded(
    run_match, folder, monkeypatch
):
    monkeypatch.setattr(files, "MOST_LOGS", 3)
    cases = "".join(
        f'<testcase name="t{n}"><failure>{KNOWN.decode()}</failure></testcase>' for n in range(10)
    )
    status, printed = run_match(
        folder({"junit.xml": f"<testsuite>{cases}</testsuite>".encode()}),
        "--record",
        "--name=e2e",
        "--format=json",
    )
    report = json.loads(printed)
    assert (status, report["omitted_failures"], report["run"]["outcome"]) == (4, 7, "failed")
    assert (report["failures"][0]["test"], report["failures"][0]["other_tests"]) == ("t0", ["t1", "t2"])


def test_every_core_gives_the_answer_of_one(run_match, folder, monkeypatch):
    path = folder({f"{n}.log": CLEAN * 80 + (KNOWN if n % 3 else NEW) for n in range(9)})
    alone = run_match(path, "--format=json")
    monkeypatch.setattr(files, "_IN_PARALLEL_FROM", 0)
    assert run_match(path, "--format=json") == alone


def test_what_passing_runs_of_the_job_print_is_set_aside(run_match):
    noisy, ended = NEW.decode(), "Process completed with exit code 1.\n"
    run_match("--record", "--name=e2e", "--id=1", "--outcome=passed", stdin=noisy)
    assert run_match("--name=e2e", stdin=noisy + KNOWN.decode() + ended)[0] == 3
    assert run_match("--name=lint", stdin=noisy + KNOWN.decode() + ended)[0] == 4
    assert run_match("--name=e2e", stdin=noisy + ended)[0] == 4
    assert run_match("--record", "--name=e2e", "--id=2", "--outcome=failed", stdin=noisy)[0] == 4


def test_many_tests_with_one_error_are_told_once(run_match):
    names = ["".join(letters) for letters in itertools.product("bcdfghjkl", repeat=3)]
    cases = "".join(f'<testcase name="{name}"><failure>KeyError: 7</failure></testcase>' for name in names)
    printed = run_match(stdin=f"<testsuite>{cases}</testsuite>")[1]
    assert (printed.count("KeyError"), "bbb and 728 more" in printed) == (1, True)


def test_a_file_that_holds_a_stored_symptom_in_any_language_is_no_question(run_match, add_bug):
    add_bug(
        symptoms=[{"text": (error := "データベースへの接続がタイムアウトしました。管理者に連絡してください")}]
    )
    assert run_match(stdin=f"12:00 {error}")[0] == 3
