pool:
  queues: [{name: own, constraints: [rack = a], dedicated: true}, {name: near, constraints: [rack = b]}, {name: default}]
nodes: [{name: a, cpu: 4, labels: {rack: a}}, {name: b, cpu: 4, labels: {rack: b}}, {name: c, cpu: 4, labels: {rack: c}}]
steps:
  - submit: {name: near, queue: near, instances: 2, command: work}
  - submit: {name: rest, instances: 20, command: work}
  - expect: {jobs: {rest: {running: 6}}, nodes: {a: {tasks: 0}}}
  - submit: {name: pinned, constraints: [rack = a], command: work}
  - cancel: rest
  - submit: {name: own, queue: own, instances: 6, command: work}
  - expect: {jobs: {own: {running: 4}, pinned: {reason: unsatisfiable}}, nodes: {a: {tasks: 4}, b: {tasks: 2}, c: {tasks: 0}}}
