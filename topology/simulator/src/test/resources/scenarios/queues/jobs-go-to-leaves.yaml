# Only a configured leaf takes jobs, and only from its users.
pool: {queues: [{name: prod, queues: [{name: web, users: [ana]}]}]}
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: a, command: work}
  - submit: {name: b, queue: prod, command: work}
  - submit: {name: c, queue: prod.web, user: bo, command: work}
  - submit: {name: d, queue: prod.web, user: ana, command: work}
  - expect:
      queues: {prod: {used: {cpu: 1}}, prod.web: {used: {cpu: 1}}}
      rejections: [{job: a, code: unknown-queue}, {job: b}, {job: c, code: forbidden}]
