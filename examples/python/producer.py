"""Submits each shell command as a job, and prints how each ends. Exits 1 unless all succeed."""

import getpass
import sys
import uuid
from contextlib import closing

from connection import Connection, Record, flags


def describe(outcome: Record) -> str:
    result = outcome["result"]
    return outcome["state"].lower() + (f", {result.decode(errors='replace')}" if result else "")


def main() -> int:
    parser = flags(__doc__)
    parser.add_argument("--handler", help="give each argument to this handler as its input")
    parser.add_argument(
        "--group",
        default=f"example-{uuid.uuid4()}",
        help="a later run with the same group goes on reading outcomes where this one stopped",
    )
    parser.add_argument("commands", nargs="+", metavar="COMMAND")
    args = parser.parse_args()

    # The client's default partitioner is not Java's. The scheduler forwards what it misplaces.
    with (
        closing(Connection(args, writes="submissions", reads=["replies"])) as berth,
        closing(berth.join(args.group, f"{args.prefix}.outcomes")) as outcomes,
    ):
        pending = {str(uuid.uuid4()): command for command in args.commands}
        for request_id, command in pending.items():
            task: Record = {"command": command}
            if args.handler:
                task = {"handler": args.handler, "input": command.encode()}
            job = {"task": task | {"resources": {"cpu": 100}}, "labels": {"group": args.group}}
            berth.send(
                {"requestId": request_id, "caller": getpass.getuser(), "submit": {"job": job}}
            )

        all_succeeded = True
        while pending:
            # A submission that is refused makes no job, and so has no outcome.
            while received := berth.receive(timeout_s=0):
                reply = received[1]
                if reply and (refusal := reply["rejection"]) and reply["requestId"] in pending:
                    command = pending.pop(reply["requestId"])
                    print(f"{command}: refused ({refusal['code']}): {refusal['message']}")
                    all_succeeded = False
            _, outcome = berth.receive(timeout_s=0.1, consumer=outcomes) or ("", None)
            if outcome and outcome["labels"].get("group") == args.group:
                name = pending.pop(outcome["requestId"], outcome["name"])
                print(f"{name}: {describe(outcome)}", flush=True)
                all_succeeded &= outcome["state"] == "SUCCEEDED"
                outcomes.commit(asynchronous=False)
    return 0 if all_succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
