# What is stopped at the deadline waits again, although it exits 0.
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: a, command: work}
  - submit: {name: web, type: service, command: serve}
  - drain: {node: n1, deadline: 1m}
  - wait: 59s
  - expect: {jobs: {a: {running: 1}, web: {running: 1}}}
  - wait: 1s
  - expect:
      jobs: {a: {state: waiting, failures: 0, reason: no-room}, web: {state: waiting}}
      nodes: {n1: {state: drained, tasks: 0}}
