"""Clients that match, browse and write without a pause, and remember which writes were acknowledged."""

import random
import re
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np
import requests

from tests.operating.bases import Base

_LONGEST_SECONDS = 900
_ACCEPTED = (200, 201, 302)
_CSRF_TOKEN = "x" * 32
_numbers = count(1)


class Traffic:
    """Of ten actions, five match, three browse and two write: a bug, a comment, a verification or a run."""

    def __init__(self, base: Base, *urls: str) -> None:
        self._base, self._urls = base, urls
        self._lock = threading.Lock()
        self.outcomes: Counter[tuple[str, int]] = Counter()  # By kind and status. 0 is no answer.
        self.times: dict[str, list[float]] = defaultdict(list)
        # The parts of each write's time: for a thread, for the lock, and the rest.
        self.waits: dict[str, list[float]] = defaultdict(list)
        self.acknowledged: list[str] = []
        self.from_replica = self.unseen_writes = 0
        self.seconds = 0.0

    @contextmanager
    def flowing(self, clients: int) -> Iterator[None]:
        stop, started = threading.Event(), time.monotonic()

        def work(chance: random.Random) -> None:
            while not stop.is_set() and time.monotonic() - started < _LONGEST_SECONDS:
                chance.choices([self._match, self._browse, self._write], [5, 3, 2])[0](chance)

        threads = [
            threading.Thread(target=work, args=[random.Random(next(_numbers))]) for _ in range(clients)
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            for thread in threads:
                thread.join()
            self.seconds += time.monotonic() - started

    def _match(self, chance: random.Random) -> None:
        self._send("match", chance, "/api/v1/match", {"text": chance.choice(self._base.errors)})

    def _browse(self, chance: random.Random) -> None:
        version = f"/bugs/?product=Widget&version=2.{chance.randrange(9)}.1"
        self._send("browse", chance, chance.choice([version, f"/bugs/{self._any_bug(chance)}/"]))

    def _write(self, chance: random.Random) -> None:
        mark, page = f"written-{next(_numbers)}", f"/bugs/{self._any_bug(chance)}"
        bug = f"/api/v1{page}"
        error = chance.choice(self._base.errors)
        writes: Sequence[tuple[str, dict[str, Any]]] = [
            ("/api/v1/bugs", {"title": mark, "body": f"ERROR cannot renew the lease of {mark}"}),
            (f"{page}/comment/", {"body": mark, "csrfmiddlewaretoken": _CSRF_TOKEN}),
            (
                f"{bug}/verifications",
                {"result": "reproduced", "method": "manual", "build": "2.1.1", "steps": mark},
            ),
            ("/api/v1/runs", {"name": mark, "id": mark, "log": error}),
        ]
        path, body = chance.choice(writes)
        if reply := self._send("write", chance, path, body):
            self.acknowledged.append(mark)
            if path == "/api/v1/bugs":
                seen = self._send("browse", chance, f"{path}/{reply.json()['id']}")
                self.unseen_writes += seen is not None and seen.status_code == 404

    def _any_bug(self, chance: random.Random) -> int:
        return chance.randint(1, len(self._base.errors))

    def _send(
        self, kind: str, chance: random.Random, path: str, body: Any = None
    ) -> requests.Response | None:
        url, started = chance.choice(self._urls) + path, time.perf_counter()
        sent: dict[str, Any] = {"json": body, "headers": {"Authorization": f"Bearer {self._base.token}"}}
        if body and not path.startswith("/api/"):  # A person sends a page's form.
            sent = {"data": body, "cookies": {"sessionid": self._base.session, "csrftoken": _CSRF_TOKEN}}
        try:
            reply = requests.request(
                "POST" if body else "GET", url, allow_redirects=False, timeout=90, **sent
            )
        except requests.RequestException:
            reply = None
        taken = time.perf_counter() - started
        timing = "" if reply is None else reply.headers.get("Server-Timing", "")
        with self._lock:
            self.outcomes[kind, 0 if reply is None else reply.status_code] += 1
            self.times[kind].append(taken)
            self.from_replica += timing == "replica"
            for name, milliseconds in re.findall(r"(\w+);dur=(\d+)", timing):
                self.waits[name].append(int(milliseconds) / 1000)
                taken -= self.waits[name][-1]
            if kind == "write":
                self.waits["rest"].append(taken)
        if not reply:
            time.sleep(0.1)
        return reply

    @property
    def failures(self) -> dict[tuple[str, int], int]:
        return {outcome: times for outcome, times in self.outcomes.items() if outcome[1] not in _ACCEPTED}

    @property
    def reads(self) -> int:
        return len(self.times["match"]) + len(self.times["browse"])

    def lost(self) -> set[str]:
        """The acknowledged writes that the base lacks."""
        names = "print(*Run.objects.values_list('name', flat=True))"
        held = set(self._base.run("shell", "--verbosity=0", "-c", names).split())
        for bug in self._base.exported():
            held |= {bug.get("title", ""), *(each["body"] for each in bug.get("comments", ()))}
            held |= {each.get("steps", "") for each in bug.get("verifications", ())}
        return set(self.acknowledged) - held

    def speed(self) -> str:
        p95 = ", ".join(
            f"{kind} {1000 * np.percentile(self.times[kind], 95):,.0f}" for kind in sorted(self.times)
        )
        slowest = max(map(max, self.times.values()))
        sent = self.outcomes.total()
        return f"{sent:,} requests, {sent / self.seconds:.0f}/s; p95 in ms: {p95}; slowest {slowest:.1f} s"

    def audit(self) -> str:
        return (
            f"failed requests: {self.failures or 0}; writes acknowledged {len(self.acknowledged):,}, "
            f"lost {len(self.lost())}; index faults: {self._base.index_faults()[:5] or 0}"
        )
