# An unhealthy instance uses up the budget, but may itself move.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: web, type: service, instances: 2, health: {command: check}, command: serve}
  - join: {name: n2, cpu: 1}
  - join: {name: spare, count: 2, cpu: 1}
  - unhealthy: {job: web, instances: [1]}
  - drain: n1
  - wait: 1m
  - expect: {jobs: {web: {stops: 0}}, nodes: {n1: {state: draining}}}
  - drain: n2
  - expect: {jobs: {web: {stops: 2, running: 2}}, nodes: {n1: {state: drained}, n2: {state: drained}}}
