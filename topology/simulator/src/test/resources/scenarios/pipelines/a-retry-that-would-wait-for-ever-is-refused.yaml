# A retry is refused behind a follower with the same serial, and when it would wait for a cron job.
nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: a, serial: db, instances: 2, command: sleep 60}
  - submit: {name: b, after: {a: each}, serial: db, instances: 2, command: sleep 10}
  - exit: {job: a, instances: [1], code: 1}
  - wait: 61s
  - retry: {job: a, downstream: true}
  - expect: {jobs: {a: {state: failed}}, rejections: [{job: a, code: conflict}]}
  - wait: 1m
  - retry: {job: a, downstream: true}
  - wait: 5m
  - expect: {jobs: {a: {state: succeeded}, b: {state: succeeded}}}
  - submit: {name: c, command: exit 1}
  - submit: {name: d, after: c, command: exit 0}
  - submit: {name: c, cron: "0 * * * *", command: exit 0}
  - retry: d
  - expect: {jobs: {d: {state: rejected}}}
