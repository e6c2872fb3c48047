# A service never succeeds.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: web, type: service, command: sleep 100}
  - wait: 150s
  - expect: {jobs: {web: {state: running, starts: 2}}}
