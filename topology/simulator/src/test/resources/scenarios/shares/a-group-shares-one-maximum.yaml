pool:
  groups: {vision: [ana, bo]}
  queues: [{name: default, groupMax: {vision: {cpu: 3}}}, {name: own, users: ["@vision"]}]
nodes: [{name: n, cpu: 16}]
steps:
  - submit: {name: a, user: ana, instances: 2, command: work}
  - submit: {name: b, user: bo, instances: 2, command: work}
  - submit: {name: c, user: cy, instances: 4, command: work}
  - expect: {jobs: {a: {running: 2}, b: {running: 1, reason: user-limit}, c: {running: 4}}}
  - submit: {name: in, user: bo, queue: own, command: work}
  - submit: {name: out, user: cy, queue: own, command: work}
  - submit: {name: wide, user: ana, resources: {cpu: 4}, command: work}
  - expect: {jobs: {in: {running: 1}}, rejections: [{job: out, code: forbidden}, {job: wide, code: unsatisfiable}]}
  - pool:
      groups: {vision: [ana, cy]}
      queues: [{name: default, groupMax: {vision: {cpu: 3}}}, {name: own}]
  - submit: {name: late, user: ana, command: work}
  - expect: {jobs: {b: {running: 2}, c: {running: 4}, late: {reason: user-limit}}}
