import io
import os
import subprocess
import sys
import zipfile

import pytest

from kb.accounts.credentials import create_token
from kb.client.command import main
from kb.models.runs import Run
from tests.runs.ci import BUSY, listening

SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "build.log").write_text(f"INFO using {SECRET}\n{BUSY}\n")
    return str(path)


def test_a_run_is_recorded_without_django_or_a_local_base(live_server, add_bug, add_user, log, tmp_path):
    add_bug(title="Volumes stay attached", symptoms=[{"text": BUSY}])
    script = "import sys; sys.modules['django'] = None; from kb.cli import main; main()"
    variables = {"KB_TOKEN": create_token(add_user("editor"), "ci")[1], "KB_DATA_DIR": str(tmp_path / "data")}
    done = subprocess.run(
        [sys.executable, "-c", script, "match", "--server", live_server.url, "--record", "--name=e2e", log],
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (3, "")
    assert "Volumes stay attached" in done.stdout
    assert live_server.url + Run.objects.get().get_absolute_url() in done.stdout
    assert not (tmp_path / "data").exists()


def test_a_file_that_was_not_read_here_is_named_by_the_server(live_server, log, capsys):
    assert main(["--server", live_server.url, log, "nowhere.log"]) == 1
    assert "Not read: nowhere.log. No such file" in capsys.readouterr().out


@pytest.mark.parametrize(("token", "cause"), [("", "Put an API token in KB_TOKEN"), ("kb_stale", "revoked")])
def test_a_refused_token_is_explained(live_server, log, monkeypatch, capsys, token, cause):
    monkeypatch.setenv("KB_TOKEN", token)
    assert main(["--server", live_server.url, "--record", "--name=e2e", log]) == 1
    assert cause in capsys.readouterr().err


def test_secrets_are_removed_before_anything_is_sent(log, tmp_path):
    (junit := tmp_path / "junit.xml").write_text(
        f'<testsuite><testcase name="{SECRET}"><error message="password=&quot;hunter2hunter2&quot;">'
        f"{BUSY}</error><system-out>{SECRET}</system-out></testcase></testsuite>"
    )
    with listening() as server:
        main(
            [
                "--server",
                server.url,
                "--record",
                "--name=e2e",
                f"--url=https://ci.example.org/?token={SECRET}",
                log,
                str(junit),
            ]
        )
    form, _, packed = server.heard[0].body.partition(b'filename="files.zip"\r\n\r\n')
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        sent = b"".join([form, *map(archive.read, archive.namelist())]).decode()
    assert (sent.count(BUSY), SECRET in sent, "hunter2" in sent) == (2, False, False)


def test_the_token_follows_no_redirect(log, monkeypatch, capsys):
    monkeypatch.setenv("KB_TOKEN", "kb_precious")
    with listening() as server, listening() as elsewhere:
        server.status, server.headers = 302, {"Location": elsewhere.url}
        assert main(["--server", server.url, log]) == 1
    assert (elsewhere.heard, "redirects to" in capsys.readouterr().err) == ([], True)


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, b"<html>Sign in</html>", "does not answer as"),
        (200, b'{"reports": []}', "does not answer as"),
        (502, b"<html>", "502"),
    ],
)
def test_another_kind_of_server_is_an_error_and_no_verdict(log, capsys, status, body, cause):
    with listening() as server:
        server.status, server.body = status, body
        assert main(["--server", server.url, log]) == 1
    assert cause in capsys.readouterr().err


def test_a_server_that_is_down_or_misspelled_is_named(log, capsys):
    with listening() as server:
        pass
    assert [main(["--server", address, log]) for address in (server.url, "bugs.example.org")] == [1, 2]
    assert f"Cannot reach {server.url}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("variable", "options", "is_shown"),
    [
        ("", [], True),
        ("true", [], False),
        ("", ["--record", "--name=e2e"], False),
        ("true", ["--record", "--name=e2e", "--restricted"], True),
    ],
)
def test_a_jobs_log_gets_no_restricted_bug_unasked(
    live_server, add_bug, add_user, log, monkeypatch, capsys, variable, options, is_shown
):
    bug = add_bug(title="Volumes stay attached", symptoms=[{"text": BUSY}], restricted=True)
    monkeypatch.setenv("KB_TOKEN", create_token(add_user("administrator"), "ci")[1])
    monkeypatch.setenv("CI", variable)
    for name in ("JENKINS_URL", "TF_BUILD", "TEAMCITY_VERSION"):
        monkeypatch.delenv(name, raising=False)
    status = main(["--server", live_server.url, *options, log])
    assert (status, bug.title in capsys.readouterr().out) == (3 if is_shown else 4, is_shown)
    assert bug.sightings.count() == ("--record" in options)
