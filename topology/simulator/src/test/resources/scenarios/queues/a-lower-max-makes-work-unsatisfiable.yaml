# Waiting work is judged again when its queue changes.
pool: {unsatisfiableGrace: 1m}
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: a, instances: 2, resources: {cpu: 3}, onUnsatisfiable: wait, command: work}
  - pool: {unsatisfiableGrace: 1m, queues: [{name: default, max: {cpu: 2}}]}
  - wait: 10m
  - expect:
      jobs: {a: {running: 1, reason: unsatisfiable}}
      rejections: [{job: a, code: unsatisfiable, final: false}]
