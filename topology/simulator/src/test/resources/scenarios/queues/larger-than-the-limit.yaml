# Past an amount a job is refused at once; past a percentage it waits for the pool to grow.
pool:
  queues: [{name: fixed, max: {cpu: 2}}, {name: each, userMax: {cpu: 2}}, {name: half, max: 50%}]
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: a, queue: fixed, resources: {cpu: 3}, command: work}
  - submit: {name: b, queue: each, resources: {cpu: 3}, command: work}
  - submit: {name: c, queue: half, user: cy, resources: {cpu: 3}, command: work}
  - expect:
      jobs: {c: {reason: unsatisfiable}}
      queues: {half: {activeUsers: []}}
      rejections: [{job: a, final: true}, {job: b, final: true}]
  - join: {name: n2, cpu: 2}
  - expect: {jobs: {c: {running: 1}}}
