# However it fails and whatever follows, the first attempt is never stopped.
nodes: [{name: n, cpu: 2}]
steps:
  - submit: &web {name: web, type: service, command: v1, ports: [http], update: {surge: 1, watch: 10s}}
  - update: {<<: *web, command: sleep 3; exit 1}
  - wait: 1m
  - expect: {jobs: {web: {update: rolled-back, starts: 2, stops: 0, endpoints: {0: v1 on n}}}, nodes: {n: {tasks: 1}}}
  - update: {<<: *web, command: sleep 3; exit 1, update: {surge: 1, watch: 10s, rollback: false}}
  - wait: 1m
  - expect: {jobs: {web: {update: failed, starts: 3, stops: 0, endpoints: {0: v1 on n}}}, nodes: {n: {tasks: 1}}}
  - update: {<<: *web, command: v3}
  - abort: web
  - expect: {jobs: {web: {update: aborted, starts: 4, stops: 1, endpoints: {0: v1 on n}}}, nodes: {n: {tasks: 1}}}
  - update: {<<: *web, command: v4}
  - rollback: web
  - expect: {jobs: {web: {update: rolled-back, starts: 5, stops: 2, endpoints: {0: v1 on n}}}, nodes: {n: {tasks: 1}}}
