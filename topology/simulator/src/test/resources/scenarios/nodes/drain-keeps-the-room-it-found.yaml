# Room found for a moving instance is not given to anyone else meanwhile.
nodes: [{name: n1, cpu: 1, stopDelay: 8s}]
steps:
  - submit: {name: web, type: service, command: serve}
  - join: {name: n2, cpu: 1}
  - drain: n1
  - submit: {name: rival, priority: 9, command: work}
  - wait: 8s
  - expect: {jobs: {web: {nodes: {0: n2}}, rival: {starts: 0}}}
