# Shrinking frees the room that the larger replacements need.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 4, command: serve v1}
  - update: {name: web, type: service, instances: 2, resources: {cpu: 2}, command: serve v2}
  - expect: {jobs: {web: {commands: {0: serve v2, 1: serve v1}}}}
  - wait: 1m
  - expect: {jobs: {web: {update: done, commands: {0: serve v2, 1: serve v2}}}}
