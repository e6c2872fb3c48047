# Eviction, a lower count and a cancel all wait for the delay. An instance that is not healthy has none.
pool: {preemptAfter: 0s}
nodes: [{name: n, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 4, preemptible: true, command: serve, ports: [http], shutdownDelay: 5s}
  - submit: {name: urgent, priority: 5, command: work}
  - scale: {job: web, instances: 2}
  - expect: {jobs: {web: {endpoints: {0: v1 on n, 1: v1 on n}}, urgent: {running: 0}}, nodes: {n: {tasks: 4}}}
  - wait: 5s
  - expect: {jobs: {urgent: {running: 1}}, nodes: {n: {tasks: 3}}}
  - unhealthy: {job: web, instances: [1]}
  - expect: {jobs: {web: {endpoints: {0: v1 on n}}}}
  - cancel: web
  - expect: {jobs: {web: {state: running, endpoints: null}}, nodes: {n: {tasks: 2}}}
  - wait: 5s
  - expect: {jobs: {web: {state: cancelled}}}
