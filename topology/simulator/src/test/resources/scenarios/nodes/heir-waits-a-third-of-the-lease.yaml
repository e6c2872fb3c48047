# An agent on a copy of a node's directory takes over sooner than a stranger would.
check: true
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: web, type: service, command: serve}
  - copy: n1
  - expect: {jobs: {web: {starts: 1}}, nodes: {n1: {tasks: 0}}}
  - wait: 10s
  - expect: {jobs: {web: {starts: 2, failures: 0}}, nodes: {n1: {tasks: 1}}}
