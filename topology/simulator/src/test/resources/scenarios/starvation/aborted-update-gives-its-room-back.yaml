nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: api, type: service, command: v1}
  - submit: {name: slow, timeLimit: 1h, command: work}
  - update: {name: api, type: service, resources: {cpu: 4}, command: v2}
  - submit: {name: late, command: work}
  - expect: {jobs: {late: {reason: reserved}}}
  - abort: api
  - expect: {jobs: {late: {running: 1}}}
