# Restarts come after 1, 2, 4 ... 256 s, and then every 300 s.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: web, type: service, command: exit 1}
  - expect: {jobs: {web: {starts: 1, reason: backoff}}, queues: {default: {activeUsers: []}}}
  - wait: 1s
  - expect: {jobs: {web: {starts: 2}}}
  - wait: 1s
  - expect: {jobs: {web: {starts: 2}}}
  - wait: 1s
  - expect: {jobs: {web: {starts: 3}}}
  - wait: 508s
  - expect: {jobs: {web: {starts: 10}}}
  - wait: 299s
  - expect: {jobs: {web: {starts: 10}}}
  - wait: 1s
  - expect: {jobs: {web: {starts: 11}}}
