pool: {queues: [{name: default, max: {cpu: 5}}]}
nodes: [{name: n1, cpu: 16}]
steps:
  - submit: {name: api, type: service, command: v1}
  - submit: {name: first, instances: 2, timeLimit: 1m, command: sleep 15}
  - submit: {name: stream, instances: 500, timeLimit: 1m, command: sleep 50}
  - wait: 20s
  - update: {name: api, type: service, resources: {cpu: 4}, command: v2}
  - wait: 5m
  - expect: {jobs: {api: {update: done}, stream: {running: 1}}}
