nodes: [{name: n1, cpu: 4}]
steps:
  - drain: n1
  - forget: n1
  - wait: 10s
  - submit: {name: job, command: work}
  - expect: {nodes: {n1: {state: drained}}, jobs: {job: {starts: 0}}}
  - undrain: n1
  - expect: {jobs: {job: {running: 1}}}
