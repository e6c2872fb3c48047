# A task that ends just as its limit comes has not passed it.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: a, timeLimit: 20s, command: sleep 20}
  - wait: 20s
  - expect: {jobs: {a: {state: succeeded, stops: 0}}}
