nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: api, type: service, instances: 2, command: v1}
  - {update: {name: api, type: service, instances: 2, preemptible: true, command: v2}, only: [1]}
  - wait: 1m
  - submit: {name: urgent, priority: 9, command: work}
  - wait: 1m
  - expect: {jobs: {api: {preemptions: 1}, urgent: {running: 1}}}
