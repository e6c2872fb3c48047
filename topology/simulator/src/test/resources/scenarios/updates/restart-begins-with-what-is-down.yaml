nodes: [{name: n1, cpu: 8, stopDelay: 5s}]
steps:
  - submit: {name: api, type: service, instances: 3, command: serve}
  - unhealthy: {job: api, instances: [2]}
  - restart: {job: api}
  - expect: {jobs: {api: {healthy: 2, stops: 1}}}
  - wait: 20s
  - expect: {jobs: {api: {healthy: 3, stops: 1}}}
  - wait: 5m
  - expect: {jobs: {api: {update: done, stops: 3}}}
