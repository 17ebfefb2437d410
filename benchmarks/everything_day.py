"""A day's work through every page and API route, each request timed."""

import random
import re
import time
from collections import defaultdict
from typing import Any

import requests

from benchmarks import browse_data, runs_data

PASSWORD = "only-for-this-benchmark"
_PRODUCT = {"product": runs_data.PRODUCT}
_RELEASE = _PRODUCT | {"version": "4.14.0"}
_WORDS = " ".join(browse_data.WORDS[:2])
_PASS = {"result": "verified", "method": "manual", "build": "4.14.2"}

_PLAIN_READS = """
    / /healthz /sign-in/ /account/ /account/password/ /people/ /purge/ /webhooks/ /shared/ /import/ /trackers/
    /trackers/add/ /admin/ /admin/kb/bug/ /admin/kb/bug/{bug}/change/ /admin/kb/erratum/ /admin/kb/release/
    /bugs/ /bugs.atom /bugs.csv /bugs.md /heat-map/ /releases/ /upgrade/ /errata/1/ /fixes/1/ /bugs/add/
    /bugs/{bug}/ /bugs/{bug}/edit/ /bugs/{bug}/symptoms/ /bugs/{bug}/fixes/ /bugs/{bug}/errata/
    /bugs/{bug}/links/ /bugs/{bug}/duplicate/ /bugs/{bug}/history/ /bugs/{bug}/verify/ /bugs/{bug}/sightings/
    /bugs/{bug}/verify-from-ci/ /qa/ /qa/confidence/ /qa/sign-off/errata/1/
    /ci/ /ci/runs/ /ci/runs/1/ /ci/inbox/ /ci/regressions/
    /api/v1/docs /api/v1/openapi.json /api/v1/me /api/v1/tokens /api/v1/people /api/v1/bugs
    /api/v1/bugs/{bug} /api/v1/bugs/{bug}/history /api/v1/bugs/{bug}/verifications
    /api/v1/bugs/{bug}/sightings /api/v1/qa/queue /api/v1/regressions /api/v1/inbox /api/v1/overview
    /systems/ /systems/add/ /news/ /news/mail/ /api/v1/systems /api/v1/watches /api/v1/news
"""
_QUESTIONS: list[tuple[str, dict[str, str]]] = [
    ("/", {"q": _WORDS}),
    ("/bugs/", {"q": browse_data.WORDS[0]}),
    ("/bugs/", _RELEASE),
    ("/releases/", _RELEASE),
    ("/upgrade/", _RELEASE | {"to": "4.16.3"}),
    ("/qa/", _RELEASE),
    ("/qa/sign-off/", _RELEASE),
    ("/api/v1/bugs", _RELEASE),
    ("/api/v1/upgrades", _RELEASE),
    ("/api/v1/bugs/{bug}/verdict", {"version": "4.12.1"}),
    ("/api/v1/qa/sign-off", _RELEASE),
    ("/api/v1/qa/confidence", {"rate": "0.0017"}),
]


class Visitor:
    """An administrator. `{name}` in an address is filled from `ids`, and stays in the name of its timing."""

    def __init__(self, url: str) -> None:
        self.url, self.session = url, requests.Session()
        self.ids: dict[str, object] = {}
        self.times: dict[str, list[float]] = defaultdict(list)
        self.paths: set[str] = set()
        self.get("/sign-in/")
        self.form("/sign-in/", username="benchmark", password=PASSWORD)
        self.token = _found(r"kbt_\w+", self.form("/account/", name="benchmark"))

    def get(self, address: str, **query: str) -> requests.Response:
        return self._send("GET", address, "?" * bool(query) + "&".join(query), params=query)

    def form(self, address: str, note: str = "", /, **fields: object) -> requests.Response:
        token = {"csrfmiddlewaretoken": self.session.cookies["csrftoken"]}
        return self._send("POST", address, note, data=fields | token)

    def api(self, method: str, route: str, note: str = "", /, **body: object) -> Any:
        reply = self._send(method, f"/api/v1/{route}", note, json=body or None)
        return reply.json() if reply.content else None

    def upload(self, route: str, log: str, /, **fields: str) -> None:
        self._send("POST", f"/api/v1/{route}", "", data=fields, files={"file": ("job.log", log)})

    def tool(self, name: str, /, **arguments: object) -> None:
        call = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": name, "arguments": arguments},
        }
        reply = self._send("POST", "/mcp", f" ({name})", json=call).json()
        if "error" in reply or reply["result"].get("isError"):
            raise SystemExit(f"The tool {name} failed: {reply}")

    def _send(self, method: str, address: str, note: str, **options: Any) -> requests.Response:
        path = address.format(**self.ids)
        headers = {"Authorization": f"Bearer {self.token}"} if path.startswith(("/api/", "/mcp")) else {}
        start = time.perf_counter()
        reply = self.session.request(
            method, self.url + path, headers=headers, allow_redirects=False, timeout=300, **options
        )
        self.times[f"{method} {address}{note}"].append(1000 * (time.perf_counter() - start))
        # A form that is refused comes back with status 200.
        if not reply.ok or 'class="errorlist' in reply.text:
            raise SystemExit(f"{method} {path} was refused with status {reply.status_code}.")
        self.paths.add(path)
        return reply


def _found(pattern: str, reply: requests.Response) -> str:
    """The last match in the page, or in the address that it leads to."""
    matches: list[str] = re.findall(pattern, reply.headers.get("Location", reply.text))
    return matches[-1]


def typical_log(day: int) -> str:
    """80 KB, with a known failure and an unknown one."""
    run = runs_data.MadeRun("e2e", "AWS", "4.12.1", True, {0, runs_data.BUGS + day})
    return runs_data.log_of(run, random.Random(day))


def work(me: Visitor, day: int) -> None:
    for part in (_match, _read, _edit, _verify, _triage, _watch, _ask_as_an_agent, _administer):
        part(me, day)


def _match(me: Visitor, day: int) -> None:
    error, log = runs_data.error(0), typical_log(day)
    me.ids["bug"] = me.api("POST", "match", text=error)["matches"][0]["bug"]["id"]
    me.api("POST", "match/logs", log=log)
    me.upload("match/files", log)
    me.api("POST", "match", " (words)", text=_WORDS)
    me.form("/search/suggestions/", text=_WORDS)
    me.form("/", " (an error)", text=error)
    me.form("/", " (a log)", text=log)
    me.ids["key"] = _found(r"/shared/([\w-]+)/", me.form("/shared/", text=error, confirm=""))
    me.get("/shared/{key}/")
    me.form("/shared/{key}/delete/")


def _read(me: Visitor, day: int) -> None:
    for address in _PLAIN_READS.split():
        me.get(address)
    for address, query in _QUESTIONS:
        me.get(address, **query)


def _edit(me: Visitor, day: int) -> None:
    error = runs_data.error(-day - 1)
    me.form("/bugs/add/", " (a draft)", draft="", symptom=error)
    me.form("/bugs/preview/", field="cause", cause="**A** cause")
    me.ids["new"] = me.api("POST", "bugs", title=f"Added on day {day}", **_PRODUCT)["id"]
    me.api("PATCH", "bugs/{new}", revision=1, workaround="Start it again.")
    me.api("POST", "bugs/{new}/symptoms/trial", symptom={"text": error}, log=typical_log(day))
    me.api("POST", "bugs/{new}/symptoms", text=error)
    me.api("POST", "bugs/{new}/dismissed_errors", text=runs_data.error(-day - 100))
    me.api("POST", "bugs/{new}/fixes", url=f"https://forge.example.org/other/pull/{day}")
    me.api("POST", "bugs/{new}/errata", name="EXTRA-1", release="4.14.2")
    me.api("POST", "bugs/{new}/comments", body="Seen again.")
    me.form("/bugs/{new}/comment/", body="And again.")
    me.api("PUT", "bugs/{new}/duplicate", original=f"{me.url}/bugs/{me.ids['bug']}/")
    me.api("DELETE", "bugs/{new}/duplicate")
    preview = me.form("/import/", text=f'{{"id": "pasted-{day}", "title": "Pasted"}}')
    me.form("/import/save/", parcel=_found(r'name="parcel" value="([^"]+)', preview))


def _verify(me: Visitor, day: int) -> None:
    recorded = me.form("/bugs/{new}/verify/", **_PASS, evidence_log=typical_log(day))
    me.ids["record"] = _found(r"\d+", recorded)
    me.get("/verifications/{record}/")
    me.get("/verifications/{record}/log/")
    me.form("/verifications/{record}/retract/", reason="The wrong build.")
    me.ids["record"] = me.api("POST", "bugs/{new}/verifications", **_PASS)["id"]
    me.api("POST", "verifications/{record}/retraction", reason="The wrong build.")
    me.get("/api/v1/qa/sign-off/erratum", name="EXTRA-1")


def _triage(me: Visitor, day: int) -> None:
    me.api("POST", "runs", name="e2e", id=f"day {day}", build="4.12.1", log=typical_log(day))
    me.upload("runs/files", typical_log(day), name="e2e", id=f"files of day {day}")
    me.api("POST", "bugs/{bug}/sightings", version="4.12.1")
    me.form("/bugs/{bug}/hit/", version="4.12.2")
    me.ids["failure"] = me.api("GET", "inbox")[0]["id"]
    me.get("/ci/failures/{failure}/")
    me.form("/ci/failures/{failure}/ignore/")
    me.form("/ci/failures/{failure}/add/")


def _watch(me: Visitor, day: int) -> None:
    me.ids["system"] = me.api("POST", "systems", name=f"Cluster {day}", **_RELEASE)["id"]
    me.get("/systems/{system}/")
    me.api("PATCH", "systems/{system}", version="4.14.1")
    me.api("PUT", "bugs/{bug}/watch", version="4.14.1")
    me.api("DELETE", "bugs/{bug}/watch")


def _ask_as_an_agent(me: Visitor, day: int) -> None:
    page = f"{me.url}/bugs/{me.ids['bug']}/"
    me.tool("match_error", text=typical_log(day))
    me.tool("search_bugs", query=_WORDS)
    me.tool("get_bug", id=page)
    me.tool("check_version", id=page, version="4.12.1")
    me.tool("plan_upgrade", **_RELEASE)


def _administer(me: Visitor, day: int) -> None:
    me.ids["token"] = me.api("POST", "tokens", name="spare")["token"]["id"]
    me.api("DELETE", "tokens/{token}")
    me.ids["person"] = me.api("POST", "people", username=f"qa-{day}")["person"]["id"]
    me.api("PATCH", "people/{person}", role="qa")
    me.get("/people/{person}/")
    me.ids["secret"] = _found(r"/welcome/([\w-]+)/", me.form("/people/{person}/invite/"))
    me.get("/welcome/{secret}/")
    me.api("POST", "purge", secret="a text that no record holds", dry_run=True)
