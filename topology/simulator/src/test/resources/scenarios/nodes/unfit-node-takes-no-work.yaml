nodes: [{name: bad, cpu: 2}, {name: good, cpu: 3}]
steps:
  - unfit: bad
  - submit: {name: sweep, instances: 5, command: work}
  - wait: 10m
  - expect: {jobs: {sweep: {running: 3, starts: 3, reason: no-room}}, rejections: []}
  - return: bad
  - expect: {jobs: {sweep: {running: 5}}}
