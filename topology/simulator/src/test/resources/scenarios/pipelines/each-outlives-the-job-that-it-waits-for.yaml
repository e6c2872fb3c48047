nodes: [{name: n, cpu: 1}]
steps:
  - submit: {name: prepare, instances: 2, resources: {cpu: 500m}, command: work}
  - submit: {name: train, instances: 2, after: {prepare: each}, command: sleep 5}
  - hold: train
  - exit: {job: prepare, instances: [0], code: 1}
  - exit: {job: prepare, instances: [1], code: 0}
  - wait: 25h
  - release: train
  - expect: {jobs: {prepare: null, train: {nodes: {1: n}}}}
  - wait: 5s
  - expect: {jobs: {train: {state: rejected, succeeded: 1}}}
