"""Submits each shell command as a job, and prints how each ends. Exits 1 unless all succeed."""

import getpass
import sys
import uuid
from collections.abc import Iterator
from contextlib import closing

from connection import Connection, Record, flags


def outcomes(record: Record) -> Iterator[tuple[str, str]]:
    """The request ids that a reply or a batch of events settles, each with its outcome."""
    if rejection := record.get("rejection"):
        yield record["requestId"], f"refused ({rejection['code']}): {rejection['message']}"
    for event in record.get("events", []):
        if ended := event["ended"]:
            yield ended["requestId"], ended["state"].lower()


def main() -> int:
    parser = flags(__doc__)
    parser.add_argument("commands", nargs="+", metavar="COMMAND")
    args = parser.parse_args()

    # The client's default partitioner is not Java's. The scheduler forwards what it misplaces.
    with closing(Connection(args, writes="submissions", reads=["replies", "events"])) as berth:
        pending = {str(uuid.uuid4()): command for command in args.commands}
        for request_id, command in pending.items():
            job = {"task": {"command": command, "resources": {"cpu": 100}}}
            berth.send(
                {"requestId": request_id, "caller": getpass.getuser(), "submit": {"job": job}}
            )

        all_succeeded = True
        while pending:
            _, record = berth.receive(timeout_s=1) or ("", None)
            for request_id, outcome in outcomes(record or {}):
                if request_id in pending:
                    print(f"{pending.pop(request_id)}: {outcome}", flush=True)
                    all_succeeded &= outcome == "succeeded"
    return 0 if all_succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
