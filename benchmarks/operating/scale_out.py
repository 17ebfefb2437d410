"""Two servers, a primary and a streaming replica, under load while the replica lags, dies and returns.

python -m benchmarks.operating.scale_out [--seconds 10]
"""

import argparse
import signal
import time
from collections.abc import Callable

import psycopg
import requests

from benchmarks.operating.bases import new_base
from benchmarks.operating.traffic import Traffic
from tests.operating.clusters import cluster

_CLIENTS = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=10, help="for each phase")
    seconds = parser.parse_args().seconds
    with new_base("postgresql", 2000) as base, cluster(replica_of=base.cluster) as replica:
        base.settings["KB_REPLICA_URL"] = replica.url

        def tell_replica(statement: str) -> None:
            with psycopg.connect(replica.url) as connection:
                connection.execute(statement)

        phases: dict[str, Callable[[], object]] = {
            "streaming": lambda: None,
            "replay paused": lambda: tell_replica("SELECT pg_wal_replay_pause()"),
            "replay resumed": lambda: tell_replica("SELECT pg_wal_replay_resume()"),
            "crashed": replica.stop,
            "started again": replica.start,
            "frozen": lambda: replica.signal(signal.SIGSTOP),
            "thawed": lambda: replica.signal(signal.SIGCONT),
        }
        with base.serving() as first, base.serving() as second:
            traffic = Traffic(base, first, second)
            with traffic.flowing(_CLIENTS):
                for phase, begin in phases.items():
                    reads, from_replica = traffic.reads, traffic.from_replica
                    begin()
                    time.sleep(seconds)
                    reads, from_replica = traffic.reads - reads, traffic.from_replica - from_replica
                    health = requests.get(f"{first}/healthz", timeout=30).json()
                    print(
                        f"{phase:15} {reads:5} reads, {from_replica:5} from the replica; {health}", flush=True
                    )
        print(traffic.speed())
        print(f"{traffic.audit()}; own writes not seen: {traffic.unseen_writes}")


if __name__ == "__main__":
    main()
