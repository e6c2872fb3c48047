# A job that waits for a failure runs on one, and is rejected on success.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: bad, command: "sleep 5; exit 1"}
  - submit: {name: good, command: sleep 10}
  - submit: {name: alarm, user: bo, after: {bad: failure}, command: exit 0}
  - submit: {name: needless, user: bo, after: {good: failure}, command: exit 0}
  - submit: {name: vain, after: {vain: end}, command: exit 0}
  - expect: {queues: {default: {activeUsers: []}}, rejections: [{job: vain, code: invalid}]}
  - wait: 10s
  - expect:
      jobs: {alarm: {state: succeeded}, needless: {state: rejected}}
      rejections: [{job: needless, code: dependency-failed}]
