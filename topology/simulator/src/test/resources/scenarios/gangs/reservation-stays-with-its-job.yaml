# A user with a lower share does not take the reservation, but a higher priority does.
pool: {preemptAfter: never}
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: busy, user: ana, timeLimit: 1m, command: sleep 50}
  - submit: {name: first, user: ana, resources: {cpu: 2}, timeLimit: 1m, command: sleep 50}
  - submit: {name: fairer, user: bo, resources: {cpu: 2}, timeLimit: 1m, command: sleep 50}
  - wait: 50s
  - expect: {jobs: {first: {running: 1}, fairer: {starts: 0}}}
  - submit: {name: urgent, user: ana, priority: 1, resources: {cpu: 2}, command: sleep 50}
  - wait: 50s
  - expect: {jobs: {urgent: {running: 1}, fairer: {starts: 0}}}
