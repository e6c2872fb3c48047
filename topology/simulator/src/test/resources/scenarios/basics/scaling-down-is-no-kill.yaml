nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: shards, instances: 3, command: sleep 30}
  - scale: {job: shards, instances: 2}
  - wait: 1m
  - expect: {jobs: {shards: {state: succeeded}}}
