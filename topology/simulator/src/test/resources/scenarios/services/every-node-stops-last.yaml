nodes: [{name: a, cpu: 4, stopDelay: 3s}]
steps:
  - submit: {name: exporter, type: service, everyNode: true, command: export}
  - submit: {name: work, command: work}
  - join: {name: b, cpu: 4}
  - drain: {node: a, deadline: 1m}
  - wait: 1m
  - expect: {jobs: {exporter: {running: 2}, work: {stopping: 1}}}
  - wait: 3s
  - expect: {jobs: {exporter: {instances: 1, stopping: 1}}, nodes: {a: {state: draining}}}
  - wait: 3s
  - expect: {jobs: {exporter: {running: 1, waiting: 0}}, nodes: {a: {state: drained}}}
  - undrain: a
  - expect: {jobs: {exporter: {running: 2}}}
