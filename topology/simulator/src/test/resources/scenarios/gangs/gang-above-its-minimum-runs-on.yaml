# Losing a spare member stops nobody.
nodes: [{name: n, count: 3, cpu: 1}]
steps:
  - submit: {name: g, instances: 3, gang: {min: 2}, command: work}
  - silence: n3
  - wait: 1m
  - expect: {jobs: {g: {running: 2, waiting: 1, starts: 3}}}
