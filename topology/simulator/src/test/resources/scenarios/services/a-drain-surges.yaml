# Even with maxUnavailable 0. A replacement that crashes is tried again after a back-off.
nodes: [{name: a, cpu: 2}]
steps:
  - submit: {name: web, type: service, command: serve, ports: [http], maxUnavailable: 0, update: {surge: 1, watch: 10s}}
  - join: {name: b, cpu: 2}
  - spoil: b
  - drain: a
  - expect: {jobs: {web: {healthy: 1, stops: 0, endpoints: {0: v1 on a}}}, nodes: {a: {state: draining}}}
  - return: b
  - wait: 10s
  - expect: {jobs: {web: {healthy: 1, stops: 0}}, nodes: {b: {tasks: 1}}}
  - wait: 10s
  - expect: {jobs: {web: {endpoints: {0: v1 on b}}}, nodes: {a: {state: drained}}}
