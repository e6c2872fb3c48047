nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: shards, instances: 3, command: sleep 30}
  - submit: {name: join, after: shards, command: exit 0}
  - kill: {job: shards, instances: [2]}
  - wait: 1m
  - expect: {jobs: {shards: {state: cancelled, succeeded: 2}, join: {state: rejected}}}
  - retry: shards
  - wait: 1m
  - expect: {jobs: {shards: {state: succeeded, succeeded: 3, starts: 4}}}
