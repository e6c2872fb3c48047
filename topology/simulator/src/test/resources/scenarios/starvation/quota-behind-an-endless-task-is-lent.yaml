# An update that may wait for ever does not close its queue.
pool: {queues: [{name: a, max: {cpu: 8}}]}
nodes: [{name: n, cpu: 16}]
steps:
  - submit: {name: web, type: service, queue: a, command: v1}
  - submit: {name: forever, queue: a, resources: {cpu: 2}, command: work}
  - update: {name: web, type: service, queue: a, resources: {cpu: 7}, command: v2}
  - submit: {name: small, queue: a, timeLimit: 2m, command: sleep 10}
  - wait: 1h
  - expect: {jobs: {small: {state: succeeded}}}
