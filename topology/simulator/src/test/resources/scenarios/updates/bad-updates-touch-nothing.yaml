# An unknown id, another type, another queue and a batch job's new command are all refused.
pool: {queues: [{name: default}, {name: other}]}
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve}
  - submit: {name: a, command: work}
  - {update: {name: web, type: service, instances: 2, command: serve v2}, only: [2]}
  - update: {name: web, instances: 2, command: serve v2}
  - update: {name: web, type: service, queue: other, instances: 2, command: serve v2}
  - update: {name: a, command: other}
  - update: {name: a, instances: 2, priority: 1, command: work}
  - expect:
      jobs: {web: {stops: 0}, a: {running: 2, stops: 0}}
      rejections:
        - {job: web, code: invalid}
        - {job: web, code: invalid}
        - {job: web, code: invalid}
        - {job: a, code: invalid}
