# An instance whose node dies during its watch has not failed.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: web, type: service, command: serve v1}
  - update: {name: web, type: service, update: {watch: 2m}, command: serve v2}
  - join: {name: n2, cpu: 1}
  - silence: n1
  - wait: 140s
  - expect: {jobs: {web: {update: rolling, nodes: {0: n2}}}}
  - wait: 30s
  - expect: {jobs: {web: {update: done, commands: {0: serve v2}}}}
