"""Runs the shell parts of docs/ci.md against a server."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import yaml

from kb.accounts.credentials import create_token
from kb.models.runs import Run
from tests.runs.ci import BUSY, STALLED

ROOT = Path(__file__).parents[2]
RECIPES = (ROOT / "docs/ci.md").read_text().partition("## Recipes")[2]
GITHUB, GITLAB, JENKINS, RETRY, CURL = re.findall(r"```\w+\n(.*?)```", RECIPES, re.S)
SCRIPTS = {
    "github": yaml.safe_load(GITHUB)[1]["run"],
    "gitlab": yaml.safe_load(GITLAB)["e2e"]["after_script"][0],
    "jenkins": textwrap.dedent(JENKINS.split("'''")[1]),
}
FAILED_JOB = {
    **dict.fromkeys(("GITHUB_WORKFLOW", "GITHUB_JOB", "CI_JOB_NAME", "JOB_NAME"), "e2e"),
    **dict.fromkeys(("GITHUB_SERVER_URL", "CI_JOB_URL", "BUILD_URL", "RUN_URL"), "https://ci.example.org/7"),
    "GITHUB_STEP_SUMMARY": "summary.md",
    "OUTCOME": "failure",
    "CI_JOB_STATUS": "timedout",
    "RESULT": "FAILURE",
}
COMMAND = (
    f'#!/bin/sh\nPYTHONPATH="{ROOT}" exec "{sys.executable}" -c "from kb.cli import main; main()" "$@"\n'
)
each_system = pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)


@pytest.fixture
def job(live_server, add_bug, add_user, tmp_path):
    """Installing only copies the command to where the recipe expects it."""
    add_bug(title="Volumes stay attached", symptoms=[{"text": BUSY}])
    token = create_token(add_user("editor"), "ci")[1]
    programs = {
        "package": COMMAND,
        "bin/pip": '#!/bin/sh\nif [ -f "$KB_PACKAGE" ]; then cp "$KB_PACKAGE" "${0%/*}/knownbugs"; fi\n',
        "bin/pipx": "#!/bin/sh\npip\n",
        "bin/python3": '#!/bin/sh\nmkdir -p "$3/bin" && cp bin/pip "$3/bin"\n',
        "bin/make": "#!/bin/sh\n[ -f tried ] || { touch tried; cat build.log; exit 2; }\n",
    }
    (tmp_path / "bin").mkdir()
    for name, text in programs.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)

    def run(script, log=BUSY, **variables):
        for name in ("e2e.log", "build.log"):
            (tmp_path / name).write_text(f"INFO building\n{log}\n")
        environment = FAILED_JOB | {"PATH": f"{tmp_path}/bin:{os.defpath}", "KB_PACKAGE": "package"}
        environment |= {"KB_SERVER": live_server.url, "KB_TOKEN": token} | variables
        shell = ["sh", "-ec", script]
        return subprocess.run(shell, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL).returncode

    return run


@each_system
def test_a_build_that_dies_before_its_report_is_recorded_by_its_log(job, script):
    assert job(script) == 0
    assert (Run.objects.get().failed, Run.objects.get().sightings.count()) == (True, 1)


@each_system
@pytest.mark.parametrize("broken", ["KB_PACKAGE", "KB_SERVER"])
def test_a_missing_command_or_server_fails_the_step(job, script, broken):
    assert (job(script, **{broken: ""}), Run.objects.count()) == (1, 0)


@pytest.mark.parametrize(
    ("system", "report", "annotated"),
    [
        ("gitlab", "junit.xml", "junit.xml"),
        ("jenkins", "target/surefire-reports/TEST-a.xml", "known-bugs.xml"),
    ],
)
def test_a_report_is_annotated(job, tmp_path, system, report, annotated):
    (path := tmp_path / report).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<testsuite><testcase name="t"><failure>{BUSY}</failure></testcase></testsuite>')
    assert (job(SCRIPTS[system], RESULT="SUCCESS"), Run.objects.get().failed) == (0, True)
    assert "Volumes stay attached" in (tmp_path / annotated).read_text()


@pytest.mark.parametrize(("log", "status"), [(BUSY, 0), (f"{BUSY}\n{STALLED}", 1)])
def test_only_known_failures_are_retried(job, log, status):
    assert job(f"pip\n{RETRY}", log) == status


def test_curl_records_a_run(job):
    assert (job(CURL), Run.objects.get().sightings.count()) == (0, 1)
