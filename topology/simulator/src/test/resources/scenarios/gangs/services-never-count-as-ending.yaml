# Nothing is kept for a job that would need a service's room.
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: web, type: service, command: serve}
  - submit: {name: big, resources: {cpu: 2}, command: work}
  - wait: 1h
  - submit: {name: small, command: work}
  - expect: {jobs: {small: {running: 1}}}
