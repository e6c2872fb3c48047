nodes: [{name: a, cpu: 2}, {name: b, cpu: 4}]
steps:
  - submit: {name: pair, gang: true, instances: 2, retries: 1, command: work}
  - exit: {job: pair, instances: [1], code: 1}
  - wait: 10s
  - expect: {jobs: {pair: {nodes: {0: b, 1: b}}}}
