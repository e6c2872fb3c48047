# Waiting is no failure. A replacement that is lost with its node is simply made again.
nodes: [{name: a, cpu: 1}]
steps:
  - submit: &web {name: web, type: service, command: v1, update: {surge: 1, watch: 1m}}
  - update: {<<: *web, command: v2}
  - wait: 1h
  - expect: {jobs: {web: {update: rolling, reason: no-room, stops: 0, commands: {0: v1}}}, rejections: []}
  - join: {name: b, cpu: 1}
  - silence: b
  - wait: 40s
  - expect: {jobs: {web: {update: rolling, reason: no-room, healthy: 1, failures: 0, commands: {0: v1}}}}
  - join: {name: c, cpu: 1}
  - wait: 1m
  - expect: {jobs: {web: {update: done, nodes: {0: c}, commands: {0: v2}}}}
