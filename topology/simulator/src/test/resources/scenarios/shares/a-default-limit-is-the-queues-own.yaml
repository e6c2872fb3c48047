pool: {queues: [{name: default, defaultTimeLimit: 1m}, {name: long, defaultTimeLimit: 1h}, {name: open}]}
nodes: [{name: n, cpu: 1}]
steps:
  - submit: {name: first, command: sleep 10}
  - submit: {name: moved, command: sleep 300}
  - submit: {name: freed, command: sleep 300}
  - submit: &own {name: own, timeLimit: 1m, command: sleep 300}
  - set: {job: moved, queue: long}
  - set: {job: freed, queue: open}
  - apply: {name: own, command: sleep 300}
  - set: {job: own, queue: long}
  - wait: 15m
  - expect:
      jobs: {moved: {state: succeeded}, freed: {state: succeeded}, own: {state: failed}}
      rejections: [{job: own, code: invalid}]
  - pool: {queues: [{name: long, maxTimeLimit: 30s}]}
  - retry: own
  - expect: {jobs: {own: {state: failed}}, rejections: [{job: own, code: limit}]}
