# A live name is taken, only the owner changes a job, and an ended name starts afresh.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: a, user: ana, command: work}
  - submit: {name: a, user: ana, command: other}
  - {cancel: a, as: bo}
  - expect:
      jobs: {a: {commands: {0: work}}}
      rejections: [{job: a, code: conflict}, {job: a, code: conflict}]
  - hold: a
  - {cancel: a, as: bo, force: true}
  - hold: a
  - expect: {jobs: {a: {state: cancelled}}, rejections: [{job: a, code: job-ended}]}
  - submit: {name: a, user: bo, command: other}
  - expect: {jobs: {a: {user: bo, commands: {0: other}, starts: 1, stops: 0, held: false}}}
