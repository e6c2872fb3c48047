nodes: [{name: n, count: 2, cpu: 4, labels: {os: linux}}, {name: other, cpu: 4}]
steps:
  - submit: &exporter {name: exporter, type: service, everyNode: true, constraints: [os = linux], command: v1, update: {watch: 10s}}
  - expect: {jobs: {exporter: {instances: 2, running: 2}}, nodes: {n1: {tasks: 1}, n2: {tasks: 1}, other: {tasks: 0}}}
  - silence: n1
  - wait: 1m
  - expect: {jobs: {exporter: {instances: 1, waiting: 0}}}
  - return: n1
  - join: {name: other, cpu: 4, labels: {os: linux}}
  - join: {name: n2, cpu: 4}
  - expect: {jobs: {exporter: {instances: 2, running: 2}}, nodes: {n1: {tasks: 1}, n2: {tasks: 0}, other: {tasks: 1}}}
  # A node that joins during an update gets the new version, and goes back with the rest.
  - update: {<<: *exporter, command: v2}
  - join: {name: n2, cpu: 4, labels: {os: linux}}
  - rollback: exporter
  - wait: 1m
  - expect: {jobs: {exporter: {update: rolled-back, running: 3, ids: [0-2], commands: {0: v1, 1: v1, 2: v1}}}}
  - scale: {job: exporter, instances: 1}
  - kill: {job: exporter, instances: [0]}
  - expect: {rejections: [{code: invalid}, {code: invalid}]}
