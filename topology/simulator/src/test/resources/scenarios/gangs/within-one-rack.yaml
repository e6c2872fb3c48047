# Free nodes in different racks do not add up.
nodes:
  - {name: a, count: 2, cpu: 1, labels: {rack: r1}}
  - {name: b1, cpu: 1, labels: {rack: r2}}
steps:
  - submit: {name: web, type: service, constraints: ["node = a1"], command: serve}
  - submit: {name: g, instances: 2, gang: {within: rack}, command: work}
  - submit: {name: wide, instances: 3, gang: {within: rack}, command: work}
  - expect: {jobs: {g: {starts: 0, reason: no-room}, wide: {reason: unsatisfiable}}}
  - join: {name: b2, cpu: 1, labels: {rack: r2}}
  - expect: {jobs: {g: {running: 2}}, nodes: {a2: {tasks: 0}}}
