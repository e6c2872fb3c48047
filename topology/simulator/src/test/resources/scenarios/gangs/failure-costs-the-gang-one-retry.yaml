# The others are stopped, and the member that has succeeded does not run again.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: g, instances: 4, retries: 1, gang: true, command: work}
  - exit: {job: g, instances: [0], code: 0}
  - expect: {jobs: {g: {running: 3, stops: 0}}}
  - exit: {job: g, instances: [1], code: 1}
  - expect: {jobs: {g: {running: 0, stops: 2, reason: backoff}}}
  - wait: 1s
  - expect: {jobs: {g: {nodes: {1: n1, 2: n1, 3: n1}}}}
  - exit: {job: g, instances: [2], code: 1}
  - wait: 1m
  - expect: {jobs: {g: {state: failed, starts: 7}}, nodes: {n1: {tasks: 0}}}
