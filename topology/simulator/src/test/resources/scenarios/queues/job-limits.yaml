# One limit makes jobs wait, and the other refuses them.
pool: {queues: [{name: default, maxRunningJobs: 1, maxJobs: 2}]}
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: a, instances: 2, command: sleep 10}
  - submit: {name: b, command: work}
  - submit: {name: c, command: work}
  - expect: {jobs: {a: {running: 2}, b: {reason: job-limit}}, rejections: [{job: c, code: limit}]}
  - wait: 10s
  - submit: {name: c, command: work}
  - expect: {jobs: {b: {running: 1}, c: {reason: job-limit}}, rejections: []}
