nodes: [{name: n, count: 2, cpu: 8, memory: 32Gi}]
steps:
  - submit: {name: heavy, instances: 4, resources: {memory: 8Gi}, command: work}
  - submit: {name: light, instances: 12, resources: {memory: 2Gi}, command: work}
  - expect: {jobs: {heavy: {running: 4}, light: {running: 12}}}
