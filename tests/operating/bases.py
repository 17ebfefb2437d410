"""A throwaway base, and the product's real processes on it."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import requests

from tests.operating.clusters import Cluster, cluster, free_port

COMMAND = (sys.executable, str(Path(__file__).parents[2] / "manage.py"))
DATABASES = ("sqlite", "postgresql")
_ADD_ACCOUNT = """
from django.test import Client
from kb.accounts.credentials import create_token
user, browser = User.objects.create_user("qa-1", role="qa"), Client()
browser.force_login(user, "django.contrib.auth.backends.ModelBackend")
print(create_token(user, "benchmark")[1], browser.cookies["sessionid"].value)
"""


@dataclass
class Base:
    folder: Path
    settings: dict[str, str]
    cluster: Cluster | None = None
    token: str = ""
    session: str = ""
    errors: list[str] = field(default_factory=list)  # Those of its bugs, in order.

    @property
    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("KB_")}
        return inherited | {"DJANGO_SETTINGS_MODULE": "kb.settings"} | self.settings

    def run(self, *arguments: str | Path) -> str:
        return subprocess.check_output([*COMMAND, *arguments], env=self.environment, text=True, timeout=600)

    @contextmanager
    def running(self, *arguments: str | Path) -> Iterator[subprocess.Popen[bytes]]:
        """In a process group of its own, which is killed on leaving. Its output goes to the file `log`."""
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                [*COMMAND, *arguments], env=self.environment, stdout=log, stderr=log, process_group=0
            )
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    @contextmanager
    def serving(self, port: int = 0) -> Iterator[str]:
        """Yields its address. Leaving is a kill -9 of the server and all its workers."""
        url = f"http://127.0.0.1:{(port := port or free_port())}"
        with self.running("serve", f"--port={port}", "--workers=2") as server:
            while server.poll() is None:
                with suppress(requests.ConnectionError):
                    if "percent" not in requests.get(f"{url}/healthz", timeout=120).json():
                        break
                time.sleep(0.1)
            else:
                raise SystemExit(self.log())
            yield url

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def exported(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.run("export_bugs").splitlines()]

    def index_faults(self) -> list[str]:
        command = [sys.executable, "-m", "tests.operating.integrity"]
        return subprocess.check_output(command, env=self.environment, text=True, timeout=600).splitlines()


@contextmanager
def empty_base(database: str, disk: Path | None = None) -> Iterator[Base]:
    """With a QA account's token and session. `disk` is a folder to keep the database in."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(cluster(within=disk)) if database == "postgresql" else None
        data = str(disk or folder) if not server else str(folder)
        base = Base(folder, {"KB_DATA_DIR": data, "DATABASE_URL": server.url if server else ""}, server)
        base.run("migrate", "--verbosity=0")
        base.token, base.session = base.run("shell", "--verbosity=0", "-c", _ADD_ACCOUNT).split()
        yield base
