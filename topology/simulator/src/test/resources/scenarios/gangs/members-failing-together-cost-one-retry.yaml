# A gang whose members all crash at once has failed once.
nodes: [{name: n, count: 3, cpu: 1}]
steps:
  - submit: {name: g, instances: 3, retries: 1, gang: true, command: "sleep 10; exit 1"}
  - wait: 1m
  - expect: {jobs: {g: {state: failed, starts: 6}}}
