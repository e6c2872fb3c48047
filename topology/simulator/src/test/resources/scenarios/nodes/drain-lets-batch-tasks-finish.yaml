# A draining node takes nothing new, and its batch tasks run to their end.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: a, command: sleep 100}
  - drain: n1
  - submit: {name: b, command: work}
  - wait: 99s
  - expect: {jobs: {a: {running: 1}, b: {state: waiting}}, nodes: {n1: {state: draining}}}
  - wait: 1s
  - expect: {jobs: {a: {state: succeeded}}, nodes: {n1: {state: drained}}}
  - undrain: n1
  - expect: {jobs: {b: {running: 1}}, nodes: {n1: {state: ready}}}
