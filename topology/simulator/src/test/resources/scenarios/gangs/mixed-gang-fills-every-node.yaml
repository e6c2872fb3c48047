# It fits only with one large and two small members on each node.
nodes: [{name: n, count: 20, cpu: 10}]
steps:
  - submit: {name: g, gang: true, command: work, roles: [{name: a, instances: 20, resources: {cpu: 4}}, {name: b, instances: 40, resources: {cpu: 3}}]}
  - expect: {jobs: {g: {reason: null, running: 60}}}
