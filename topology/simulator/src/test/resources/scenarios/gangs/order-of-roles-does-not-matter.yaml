# The large member comes first here, and the small node first.
nodes: [{name: a, cpu: 4, gpu: 1}, {name: b, cpu: 6}]
steps:
  - submit:
      name: g
      gang: true
      command: work
      roles: [{name: plain, resources: {cpu: 4}}, {name: card, resources: {cpu: 1, gpu: 1}}]
  - expect: {jobs: {g: {nodes: {0: b, 1: a}}}}
