# One instance that keeps failing frees its place and stays within maxFailures.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve v1}
  - update: {name: web, type: service, instances: 2, update: {maxFailures: 1}, command: serve v2}
  - exit: {job: web, instances: [0], code: 1}
  - expect: {jobs: {web: {update: rolling, stops: 2}}}
  - wait: 2s
  - exit: {job: web, instances: [0], code: 1}
  - wait: 1m
  - expect: {jobs: {web: {update: done, commands: {0: serve v2, 1: serve v2}}}}
