# Both nodes have an all-day task, so the first in line cannot start for a day. The second can.
pool: {reserveAfter: 1m}
nodes: [{name: n, count: 2, cpu: 4}]
steps:
  - submit: {name: day, instances: 2, maxPer: {node: 1}, timeLimit: 24h, command: work}
  - submit: {name: first, instances: 2, maxPer: {node: 1}, timeLimit: 1m, command: sleep 15}
  - submit: {name: second, instances: 4, timeLimit: 1m, command: sleep 40}
  - submit: {name: whole, resources: {cpu: 4}, timeLimit: 1h, command: work}
  - submit: {name: wide, resources: {cpu: 3}, timeLimit: 1m, command: sleep 5}
  - submit: {name: stream, instances: 500, timeLimit: 1m, command: sleep 50}
  - wait: 5m
  - expect: {jobs: {wide: {state: succeeded}, whole: {starts: 0}}}
