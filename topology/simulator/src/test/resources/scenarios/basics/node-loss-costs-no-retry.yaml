# An instance with no retries still runs again, without a back-off, when its node is lost.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: a, command: sleep 100}
  - join: {name: n2, cpu: 1}
  - silence: n1
  - wait: 29s
  - expect: {jobs: {a: {nodes: {0: n1}}}, nodes: {n1: {state: ready}}}
  - wait: 3m
  - expect: {jobs: {a: {state: succeeded, starts: 2, failures: 0}}}
