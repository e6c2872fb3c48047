# An instance that has failed leaves the others running, and a retry runs only that one again.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: a, instances: 3, command: sleep 60}
  - exit: {job: a, instances: [1], code: 2}
  - expect: {jobs: {a: {state: running, running: 2, failedIds: [1]}}}
  - wait: 1m
  - expect: {jobs: {a: {state: failed, failedIds: [1], starts: 3}}}
  - retry: a
  - expect: {jobs: {a: {nodes: {1: n1}, starts: 4}}}
  - wait: 1m
  - expect: {jobs: {a: {state: succeeded, failedIds: []}}, rejections: []}
