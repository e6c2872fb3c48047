# The node with more memory has less CPU.
nodes: [{name: big, cpu: 4, memory: 7Gi}, {name: small, cpu: 8, memory: 2Gi}]
steps:
  - submit: {name: s, instances: 4, resources: {cpu: 1, memory: 200Mi}, command: work}
  - submit: {name: m, resources: {cpu: 1, memory: 6Gi}, command: work}
  - expect: {jobs: {m: {running: 1}}}
