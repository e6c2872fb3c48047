# The waits are 10, 20, 30 and 30 s.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: a, command: exit 1, retries: 9, backoff: {first: 10s, max: 30s}, noRetryOn: [2]}
  - submit: {name: b, command: exit 2, retries: 9, noRetryOn: [2]}
  - submit: {name: c, command: work, retries: 9, timeLimit: 5s, noRetryOn: time-limit}
  - wait: 9s
  - expect:
      jobs:
        a: {starts: 1, reason: backoff}
        b: {starts: 1, state: failed}
        c: {starts: 1, state: failed}
  - wait: 20s
  - expect: {jobs: {a: {starts: 2}}}
  - wait: 60s
  - expect: {jobs: {a: {starts: 4}}}
  - wait: 1s
  - expect: {jobs: {a: {starts: 5}}}
