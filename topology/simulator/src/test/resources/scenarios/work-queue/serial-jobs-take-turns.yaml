# Neither priority nor a back-off changes the order. A job that is retried goes to the back.
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: a, user: ana, serial: c7, command: sleep 10; exit 1, retries: 1}
  - submit: {name: b, user: ana, serial: c7, command: sleep 10}
  - submit: {name: c, user: ana, serial: c7, command: sleep 10, priority: 9}
  - submit: {name: other-value, user: ana, serial: c8, command: sleep 10}
  - submit: {name: other-user, user: bo, serial: c7, command: sleep 10}
  - expect:
      jobs:
        a: {running: 1}
        b: {reason: serial}
        c: {reason: serial}
        other-value: {running: 1}
        other-user: {running: 1}
  - wait: 10s
  - expect: {jobs: {a: {reason: backoff}, b: {reason: serial}}}
  - wait: 11s
  - retry: a
  - restart: scheduler
  - expect: {jobs: {a: {reason: serial}, b: {running: 1}, c: {reason: serial}}}
  - cancel: c
  - expect: {jobs: {a: {reason: serial}}}
  - wait: 10s
  - expect: {jobs: {a: {running: 1}, b: {state: succeeded}}}
