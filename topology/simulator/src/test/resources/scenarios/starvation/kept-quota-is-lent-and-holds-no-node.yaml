pool: {queues: [{name: team, max: {cpu: 4}}, {name: rest}]}
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: slow, queue: team, instances: 2, timeLimit: 10m, command: sleep 590}
  - submit: {name: wide, queue: team, resources: {cpu: 4}, timeLimit: 1m, command: sleep 5}
  - submit: {name: long, queue: team, timeLimit: 1h, command: work}
  - submit: {name: brief, queue: team, timeLimit: 1m, command: sleep 30}
  - submit: {name: others, queue: rest, instances: 4, command: work}
  - expect: {jobs: {long: {reason: reserved}, brief: {running: 1}, others: {running: 4}}}
  - wait: 10m
  - expect: {jobs: {wide: {state: succeeded}, long: {running: 1}}}
