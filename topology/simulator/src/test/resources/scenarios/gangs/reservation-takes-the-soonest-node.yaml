# The node that is free later stays open to others.
nodes: [{name: n, count: 2, cpu: 2}]
steps:
  - submit: {name: late, constraints: ["node = n1"], timeLimit: 1h, command: work}
  - submit: {name: soon, constraints: ["node = n2"], timeLimit: 1m, command: sleep 50}
  - submit: {name: big, resources: {cpu: 2}, command: work}
  - submit: {name: filler, instances: 2, command: work}
  - expect: {jobs: {filler: {nodes: {0: n1}, reason: reserved}}}
  - wait: 50s
  - expect: {jobs: {big: {nodes: {0: n2}}}}
