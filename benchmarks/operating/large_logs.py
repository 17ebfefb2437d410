"""Large logs arrive beside small pastes.

python -m benchmarks.operating.large_logs [--logs 8]
"""

import argparse
import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice, takewhile

import requests

from benchmarks.corpus import Phrases
from benchmarks.operating.bases import new_base
from benchmarks.serving import Server, timed
from kb.limits import LOG_LIMIT
from tests.operating.bases import Base


def beside_large_logs(base: Base, url: str, logs: int) -> None:
    phrases = Phrases()
    lines = [f"2024-05-06T07:08:09Z INFO {phrases(9)}" for _ in range(50_000)]
    log = "\n".join(f"{line} id={number:x}" for number, line in enumerate(islice(cycle(lines), 400_000)))
    body = json.dumps({"text": f"{base.errors[0]}\n{log}"[:LOG_LIMIT]}).encode()

    def send_large(_: int) -> int:
        return requests.post(f"{url}/api/v1/match", body, timeout=180).status_code

    match = Server(url, 0).match
    _, *alone = timed(match, base.errors[:100])
    with ThreadPoolExecutor(logs) as pool:
        started, sent = time.monotonic(), [pool.submit(send_large, number) for number in range(logs)]
        meanwhile = takewhile(lambda _: not all(each.done() for each in sent), cycle(base.errors))
        answers, *beside = timed(match, meanwhile)
    statuses = dict(Counter(each.result() for each in sent))
    print(f"{logs} logs of 25 MB at once: {statuses} in {time.monotonic() - started:.0f} s")
    print("  small pastes, median and p95 in ms: {:.0f} and {:.0f} alone,".format(*alone), end=" ")
    print("{:.0f} and {:.0f} beside them ({} answered)".format(*beside, len(answers)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=8)
    options = parser.parse_args()
    with new_base("sqlite", 1000) as base, base.serving() as url:
        beside_large_logs(base, url, options.logs)


if __name__ == "__main__":
    main()
