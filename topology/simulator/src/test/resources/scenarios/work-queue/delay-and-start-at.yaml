# A delayed job takes no room, and is not rejected for what the pool lacks before its time.
pool: {unsatisfiableGrace: 1m}
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: soon, command: sleep 1, delay: 10m}
  - submit: {name: nine, command: sleep 1, startAt: "2030-01-01 02:00 +01:00", resources: {cpu: 2}}
  - submit: {name: past, command: exit 0, startAt: 2020-01-01T00:00:00Z}
  - expect:
      jobs: {soon: {reason: delayed}, nine: {reason: delayed}, past: {state: succeeded}}
      queues: {default: {activeUsers: []}}
  - wait: 599s
  - restart: scheduler
  - expect: {jobs: {soon: {starts: 0}}}
  - wait: 1s
  - expect: {jobs: {soon: {running: 1}}}
  - wait: 49m
  - join: {name: n2, cpu: 2}
  - expect: {jobs: {nine: {reason: delayed}}, rejections: []}
  - wait: 1m
  - expect: {jobs: {nine: {running: 1}}}
