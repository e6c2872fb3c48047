# Members past the minimum start as room comes.
nodes: [{name: n1, cpu: 3}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve}
  - submit: {name: g, instances: 4, gang: {min: 2}, command: work}
  - expect: {jobs: {g: {starts: 0, reason: no-room}}, queues: {default: {used: {cpu: 2}}}}
  - kill: {job: web, instances: [0]}
  - expect: {jobs: {g: {running: 2, waiting: 2}}}
  - join: {name: n2, cpu: 1}
  - expect: {jobs: {g: {running: 3, waiting: 1}}}
