# New constraints are judged by the instances on the new nodes, and refused if no node meets them.
nodes: [{name: a, cpu: 4, labels: {rack: a}}, {name: b, cpu: 4, labels: {rack: a}}, {name: c, cpu: 4, labels: {rack: c}}]
steps:
  - submit: &ex {name: ex, type: service, everyNode: true, command: v1, constraints: [rack = a], update: {watch: 10s}}
  - update: {<<: *ex, command: exit 1, constraints: [rack = c]}
  - wait: 10m
  - expect: {jobs: {ex: {update: rolled-back, healthy: 2}}, nodes: {c: {tasks: 0}}}
  - update: {<<: *ex, constraints: [rack = typo]}
  - expect: {jobs: {ex: {update: rolled-back, healthy: 2}}, rejections: [{job: ex, code: unsatisfiable}]}
