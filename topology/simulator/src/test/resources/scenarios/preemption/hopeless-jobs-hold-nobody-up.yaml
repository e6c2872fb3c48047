# Jobs that no eviction can help keep nobody behind them from evicting.
nodes: [{name: n, count: 100, cpu: 32}]
steps:
  - submit: {name: svc, type: service, instances: 100, maxPer: {node: 1}, command: serve}
  - submit: {name: low, instances: 3100, command: work}
  - submit: {name: h0, priority: 9, resources: {cpu: 32000m}, command: work}
  - submit: {name: h1, priority: 9, resources: {cpu: 31999m}, command: work}
  - submit: {name: h2, priority: 9, resources: {cpu: 31998m}, command: work}
  - submit: {name: h3, priority: 9, resources: {cpu: 31997m}, command: work}
  - submit: {name: urgent, priority: 5, command: work}
  - wait: 4m
  - expect: {jobs: {urgent: {running: 1}}}
