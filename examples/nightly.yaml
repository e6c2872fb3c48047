# A nightly pipeline: berth apply examples/nightly.yaml
# The jobs that name `fetch`, directly or not, are its steps. Each gets a run every night.
#
# Instance 137 of the sweep needs more memory than it asks for, so `alarm` runs and `reduce` does
# not. Raise the memory below to 256Mi, and finish that night's run:
#
#   berth retry sweep -f examples/nightly.yaml --downstream   # only instance 137, and then reduce
#   berth apply examples/nightly.yaml                         # for the nights to come
name: fetch
cron: {schedule: "0 2 * * *", zone: UTC}
command: echo "fetched 200 shards"
resources: {cpu: 100m}
---
name: sweep
after: {fetch: success}
instances: 200
maxRunning: 20
command: |
  if [ "$BERTH_INSTANCE" = 137 ]; then
    # It holds 100 MB for two seconds.
    { head -c 100000000 /dev/zero; sleep 2; } | tail -c 100000000 > /dev/null || exit
  fi
  echo "swept shard $BERTH_INSTANCE"
resources: {cpu: 100m, memory: 32Mi}
---
name: reduce
after: {sweep: success}
command: echo "reduced 200 shards"
resources: {cpu: 100m}
---
name: alarm
after: {sweep: failure}
command: echo "$BERTH_JOB says that the sweep has failed"
resources: {cpu: 100m}
