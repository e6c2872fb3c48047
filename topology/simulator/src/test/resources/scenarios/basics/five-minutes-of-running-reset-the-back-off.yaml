# After a long run the next restart comes in a second again.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: web, type: service, command: serve}
  - exit: {job: web, code: 1}
  - wait: 1s
  - exit: {job: web, code: 1}
  - wait: 2s
  - exit: {job: web, code: 1}
  - wait: 3s
  - expect: {jobs: {web: {starts: 3, reason: backoff}}}
  - wait: 6m
  - exit: {job: web, code: 1}
  - wait: 1s
  - expect: {jobs: {web: {starts: 5, running: 1}}}
