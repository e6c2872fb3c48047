# A shared device is no use to a task that wants whole ones, and one and a half is no request.
nodes: [{name: g1, cpu: 8, gpu: 2}]
steps:
  - submit: {name: small, resources: {gpu: 0.1}, command: work}
  - submit: {name: pair, resources: {gpu: 2}, command: work}
  - submit: {name: odd, resources: {gpu: 1.5}, command: work}
  - expect: {jobs: {pair: {reason: no-room}}, rejections: [{job: odd, code: invalid}]}
  - cancel: small
  - expect: {jobs: {pair: {running: 1}}}
