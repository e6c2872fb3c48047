nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: api, type: service, instances: 3, command: v1}
  - unhealthy: {job: api, instances: [2]}
  - {update: {name: api, type: service, instances: 3, command: v2}, only: [0]}
  - wait: 10m
  - expect: {jobs: {api: {update: rolling, reason: job-limit, stops: 0}}}
  - healthy: {job: api, instances: [2]}
  - wait: 1m
  - expect: {jobs: {api: {update: done, commands: {0: v2, 1: v1, 2: v1}}}}
