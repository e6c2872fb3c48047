# The clock does not run during a hold or a dependency.
nodes: [{name: n1, cpu: 3}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve}
  - submit: {name: prepare, command: sleep 200}
  - submit:
      {name: g, instances: 2, gang: {timeout: 1m, style: hard}, after: {prepare: success}, command: work}
  - wait: 230s
  - expect: {jobs: {g: {state: waiting, reason: no-room}}}
  - hold: g
  - wait: 10m
  - release: g
  - wait: 20s
  - expect: {jobs: {g: {state: waiting}}, rejections: []}
  - wait: 41s
  - expect: {rejections: [{job: g, code: gang-timeout}]}
