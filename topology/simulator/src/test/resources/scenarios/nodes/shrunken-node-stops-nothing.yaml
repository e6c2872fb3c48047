# A node that comes back smaller keeps its tasks, and takes no more until they fit.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: a, instances: 3, command: work}
  - join: {name: n1, cpu: 2}
  - submit: {name: b, command: work}
  - kill: {job: a, instances: [0]}
  - expect: {jobs: {a: {running: 2}, b: {reason: no-room}}}
  - kill: {job: a, instances: [1]}
  - expect: {jobs: {b: {running: 1}}}
