# The replacement gets no traffic in its watch. Then the list changes at once, and the old attempt lingers.
nodes: [{name: n, cpu: 2}]
steps:
  - submit: &web {name: web, type: service, command: v1, ports: [http], shutdownDelay: 5s, update: {surge: 1, watch: 10s}}
  - update: {<<: *web, command: v2}
  - expect: {jobs: {web: {update: rolling, running: 1, healthy: 1, stops: 0, endpoints: {0: v1 on n}}}, nodes: {n: {tasks: 2}}}
  - wait: 9s
  - expect: {jobs: {web: {stops: 0, endpoints: {0: v1 on n}}}}
  - wait: 1s
  - expect: {jobs: {web: {update: done, running: 1, stopping: 1, endpoints: {0: v2 on n}}}, nodes: {n: {tasks: 2}}}
  - wait: 5s
  - expect: {jobs: {web: {stopping: 0, commands: {0: v2}}}, nodes: {n: {tasks: 1}}}
