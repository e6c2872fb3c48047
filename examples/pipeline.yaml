# Jobs that wait for each other: berth apply examples/pipeline.yaml --wait
name: extract
command: echo "extracted 3 shards"
resources: {cpu: 250m}
---
name: transform
after: {extract: success}
instances: 3
retries: 2
command: echo "transformed shard $BERTH_INSTANCE of $BERTH_INSTANCES"
resources: {cpu: 250m}
---
# If a shard fails for good, this job is rejected with the code dependency-failed.
name: load
after: {transform: success}
command: echo "loaded"
resources: {cpu: 250m}
---
# Runs however the others ended.
name: clean-up
after: {load: end}
command: echo "cleaned up"
resources: {cpu: 250m}
