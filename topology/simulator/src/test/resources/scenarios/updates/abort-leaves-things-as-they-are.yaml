# A second update is refused until the first is aborted.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve v1}
  - update: {name: web, type: service, instances: 2, command: serve v2}
  - update: {name: web, type: service, instances: 2, command: serve v3}
  - abort: web
  - wait: 10m
  - expect:
      jobs: {web: {update: aborted, commands: {0: serve v2, 1: serve v1}}}
      rejections: [{job: web, code: conflict}]
