nodes:
  - {name: roomy, cpu: 8, memory: 1Ti}
  - {name: licensed, cpu: 8, memory: 64Gi, resources: {licence: 1}}
  - {name: plain, cpu: 32, memory: 64Gi}
steps:
  - submit: {name: light, instances: 16, resources: {cpu: 2, memory: 1Gi}, command: work}
  - submit: {name: huge, resources: {cpu: 8, memory: 900Gi}, command: work}
  - submit: {name: solver, resources: {cpu: 8, licence: 1}, command: work}
  - expect: {jobs: {light: {running: 16}, huge: {running: 1}, solver: {running: 1}}}
