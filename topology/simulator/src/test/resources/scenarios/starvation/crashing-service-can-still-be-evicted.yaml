nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: api, type: service, preemptible: true, resources: {cpu: 2}, command: exit 1}
  - wait: 20m
  - submit: {name: urgent, priority: 5, resources: {cpu: 2}, command: work}
  - wait: 31s
  - expect: {jobs: {urgent: {running: 1}}}
