# The second failure fails the update, although a pause and a restart came between.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 3, command: serve v1}
  - update:
      {name: web, type: service, instances: 3, update: {maxFailures: 1, rollback: false}, command: serve v2}
  - exit: {job: web, instances: [0], code: 1}
  - pause: web
  - restart: scheduler
  - wait: 5s
  - resume: web
  - exit: {job: web, instances: [1], code: 1}
  - wait: 5m
  - expect: {jobs: {web: {update: failed, commands: {0: serve v2, 1: serve v2, 2: serve v1}}}}
