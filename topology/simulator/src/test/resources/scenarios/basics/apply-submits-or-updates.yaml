# The same command makes the job and then changes it.
nodes: [{name: n1, cpu: 4}]
steps:
  - apply: {name: web, type: service, command: serve}
  - apply: {name: web, type: service, instances: 3, command: serve}
  - expect: {jobs: {web: {running: 3, stops: 0}}, rejections: []}
