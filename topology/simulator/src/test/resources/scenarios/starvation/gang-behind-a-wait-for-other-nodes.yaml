nodes: [{name: special, cpu: 2, resources: {licence: 1}}, {name: n, count: 2, cpu: 2, labels: {plain: "yes"}}]
steps:
  - submit: {name: solve, instances: 2, resources: {licence: 1}, timeLimit: 12h, command: work}
  - submit: {name: first, instances: 2, constraints: [plain = yes], timeLimit: 1m, command: sleep 15}
  - submit: {name: second, instances: 2, constraints: [plain = yes], timeLimit: 1m, command: sleep 40}
  - submit: {name: team, gang: true, instances: 4, constraints: [plain = yes], timeLimit: 1m, command: sleep 5}
  - submit: {name: stream, instances: 500, constraints: [plain = yes], timeLimit: 1m, command: sleep 50}
  - wait: 2m
  - expect: {jobs: {team: {state: succeeded}, stream: {state: running}}}
