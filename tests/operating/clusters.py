"""Throwaway PostgreSQL servers on loopback. Under root they run as the user `postgres`."""

import os
import random
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

_USER = "postgres" if os.geteuid() == 0 else None
_PORTS = range(8600, 8700)


def free_port() -> int:
    """One that the system does not hand to clients, so that it is still free after a restart."""
    for port in random.sample(_PORTS, len(_PORTS)):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port
    raise SystemExit(f"No port is free from {_PORTS[0]} to {_PORTS[-1]}.")


def _run(*command: str | Path, check: bool = True) -> None:
    subprocess.run(command, user=_USER, cwd="/", check=check, stdout=subprocess.DEVNULL, timeout=120)


class Cluster(NamedTuple):
    folder: Path
    port: int

    @property
    def url(self) -> str:
        return f"postgres://postgres@127.0.0.1:{self.port}/postgres"

    def start(self) -> None:
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c max_wal_size=64MB -c min_wal_size=32MB"
        _run("pg_ctl", "start", "-D", self.folder, "-l", self.folder / "log", "-o", options)

    def stop(self, mode: str = "immediate") -> None:
        """An immediate stop is a crash: the next start has to recover."""
        if (self.folder / "postmaster.pid").exists():
            _run("pg_ctl", "stop", "-D", self.folder, "-m", mode, check=False)

    def signal(self, number: int) -> None:
        """Sends it to each of this server's processes."""
        leader = (self.folder / "postmaster.pid").read_text().split()[0]
        children = subprocess.check_output(["pgrep", "-P", leader], text=True).split()
        for pid in (leader, *children):
            os.kill(int(pid), number)


@contextmanager
def cluster(*, replica_of: Cluster | None = None, within: Path | None = None) -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory(dir=within) as folder:
        if _USER:
            shutil.chown(folder, _USER)
        if replica_of:
            copying = ("--write-recovery-conf", "--checkpoint=fast", "--no-sync")
            _run("pg_basebackup", "-d", replica_of.url, "-D", folder, *copying)
        else:
            _run("initdb", "-D", folder, "-U", "postgres", "--auth=trust", "--locale=C.UTF-8", "--no-sync")
        started = Cluster(Path(folder), free_port())
        try:
            started.start()
            yield started
        finally:
            started.stop()
