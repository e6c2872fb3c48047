pool: {queues: [{name: default, defaultTimeLimit: 1m, maxTimeLimit: 5m}]}
nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: plain, command: work}
  - submit: {name: longer, timeLimit: 5m, command: work}
  - submit: {name: too-long, timeLimit: 6m, command: work}
  - submit: {name: web, type: service, command: serve}
  - set: {job: longer, timeLimit: none}
  - wait: 2m
  - expect:
      jobs: {plain: {state: failed}, longer: {running: 1}}
      rejections: [{job: too-long, code: limit}, {job: longer, code: limit}]
  - wait: 10m
  - expect: {jobs: {longer: {state: failed}, web: {running: 1, starts: 1}}}
