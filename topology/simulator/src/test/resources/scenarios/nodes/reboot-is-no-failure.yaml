# Tasks that vanish with their machine start again at once.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: a, command: work}
  - reboot: n1
  - expect: {jobs: {a: {running: 1, starts: 2, failures: 0}}}
