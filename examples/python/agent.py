"""A minimal node agent: it offers CPUs, runs what is placed on it, and reports how that ends.

It keeps nothing on disk. Each start is therefore a new incarnation of the node, which has no
earlier placements to read, and its tasks end with it. Their output goes to its own. Beside
commands it runs the handler `upper`.
"""

import itertools
import os
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import closing, suppress

from connection import Connection, Record, flags

HEARTBEAT_EVERY_S = 1.0

# They run between two heartbeats, so a slow one would need a thread of its own.
HANDLERS: dict[str, Callable[[bytes], bytes]] = {
    "upper": lambda text: text.decode().upper().encode(),
}


class Attempt:
    """One run of one instance, in a process group of its own."""

    def __init__(self, placement: Record) -> None:
        self.report: Record = {name: placement[name] for name in ("attemptId", "placedMs")}
        self._process: subprocess.Popen[bytes] | None = None
        self._kill_at: float | None = None
        self._grace_s = 0.0
        task = placement["task"]
        if task is None:
            self.report["outcome"] = "STOPPED"
            return
        if task["handler"]:
            self._handle(task)
            return
        self._grace_s = task["stopGraceMs"] / 1000
        try:
            self._process = self._launch(placement, task)
        except (OSError, ValueError) as error:
            self.report |= {"outcome": "START_FAILED", "message": str(error)}

    def _handle(self, task: Record) -> None:
        try:
            result = HANDLERS[task["handler"]](task["input"] or b"")
            self.report |= {"outcome": "EXITED", "exitCode": 0, "result": result}
        except ValueError as error:
            self.report |= {"outcome": "EXITED", "exitCode": 1, "message": str(error)}

    @staticmethod
    def _launch(placement: Record, task: Record) -> subprocess.Popen[bytes]:
        if task["ports"] or task["health"] or task["onDisconnect"] != "KEEP":
            raise ValueError("this agent has no ports, health checks or onDisconnect: stop")
        identity = {
            "BERTH_JOB": placement["job"],
            "BERTH_INSTANCE": str(placement["instance"]),
            "BERTH_INSTANCES": str(placement["instances"]),
            "BERTH_ATTEMPT": str(placement["attemptId"]),
        }
        return subprocess.Popen(
            task["argv"] or ["sh", "-c", task["command"]],
            cwd=task["workdir"],
            env={"PATH": os.environ["PATH"]} | task["env"] | identity,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )

    def stop(self) -> None:
        self.check()
        if self._kill_at is None:
            self._kill_at = time.monotonic() + self._grace_s
            self._signal(signal.SIGTERM)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def check(self) -> None:
        """Brings the report up to date, and kills a task that has outstayed its grace."""
        if self._process is None:
            return
        code = self._process.poll()
        if code is not None:
            self.kill()  # Whatever it left behind.
            self._process = None
            outcome = "EXITED" if self._kill_at is None else "STOPPED"
            self.report |= {"outcome": outcome, "exitCode": code if code >= 0 else 128 - code}
        elif self._kill_at is not None and time.monotonic() >= self._kill_at:
            self.kill()

    def _signal(self, number: signal.Signals) -> None:
        if self._process is not None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, number)


class Agent:
    def __init__(self, berth: Connection, pool: str, node: str, cpus: float) -> None:
        self._berth = berth
        self._key_prefix = f"{pool}/{node}/"
        self._node: Record = {
            "node": node,
            "incarnation": str(uuid.uuid4()),
            "capacity": {"cpu": round(cpus * 1000)},
            "abilities": ["command", *(f"handler:{name}" for name in HANDLERS)],
        }
        self._sequence = itertools.count(1)
        self._attempts: dict[str, Attempt] = {}

    def run(self) -> None:
        sent: list[Record] = []
        due = 0.0
        try:
            while True:
                key, placement = self._berth.receive(timeout_s=0.05) or ("", None)
                if key.startswith(self._key_prefix):
                    self._obey(key, placement)
                for attempt in self._attempts.values():
                    attempt.check()
                reports = [dict(attempt.report) for attempt in self._attempts.values()]
                if reports != sent or time.monotonic() >= due:
                    self._heartbeat(reports)
                    sent, due = reports, time.monotonic() + HEARTBEAT_EVERY_S
        finally:
            for attempt in self._attempts.values():
                attempt.kill()

    def _obey(self, key: str, placement: Record | None) -> None:
        attempt = self._attempts.get(key)
        if placement is None:
            # The scheduler has seen the end, or does not know the attempt.
            if attempt is not None:
                self._attempts.pop(key).kill()
        elif placement["incarnation"] != self._node["incarnation"]:
            return
        elif attempt is None:
            self._attempts[key] = Attempt(placement)
        elif placement["placedMs"] != attempt.report["placedMs"]:
            # Kafka has lost data, and the id has come round again.
            attempt.kill()
            self._attempts[key] = Attempt(placement)
        elif placement["task"] is None:
            attempt.stop()

    def _heartbeat(self, reports: list[Record]) -> None:
        # A heartbeat may take 256 KiB, so each result travels alone.
        plain = [report for report in reports if "result" not in report]
        parts = [plain, *([report] for report in reports if "result" in report)]
        for part in parts:
            news = {"sequence": next(self._sequence), "reports": part, "complete": len(parts) == 1}
            self._berth.send({"heartbeat": self._node | news})


def main() -> None:
    parser = flags(__doc__)
    parser.add_argument("--node", required=True)
    parser.add_argument("--cpu", type=float, default=1)
    args = parser.parse_args()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: sys.exit())

    # A lease is safe only if heartbeats go straight to the pool's partition, as Java's hash has it.
    settings = {"partitioner": "murmur2_random"}
    with closing(Connection(args, "heartbeats", ["placements"], settings)) as berth:
        Agent(berth, args.pool, args.node, args.cpu).run()


if __name__ == "__main__":
    main()
