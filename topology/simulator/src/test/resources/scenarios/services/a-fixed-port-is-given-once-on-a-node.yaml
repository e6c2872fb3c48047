pool: {preemptAfter: 0s}
nodes: [{name: n, count: 2, cpu: 8}, {name: old, cpu: 8, abilities: [command]}]
steps:
  - submit: &web {name: web, type: service, instances: 3, preemptible: true, command: v1, ports: {http: 8080, admin: any}, maxUnavailable: 2, update: {watch: 0s}}
  - submit: {name: batch, command: work, ports: {ui: 8080}}
  - submit: {name: other, instances: 3, command: work, ports: {ui: 8081}}
  - expect: {jobs: {web: {running: 2, reason: no-room}, batch: {running: 0, reason: no-room}, other: {running: 2}}, nodes: {old: {tasks: 0}}}
  - update: {<<: *web, command: v2}
  - expect: {jobs: {web: {update: done, commands: {0: v2, 1: v2}}, batch: {running: 0}}}
  - submit: {name: urgent, priority: 9, command: work, ports: {ui: 8080}}
  - expect: {jobs: {urgent: {running: 1}, web: {preemptions: 1}, other: {preemptions: 0}}}
  - submit: {name: gang, instances: 3, gang: true, command: work, ports: {ui: 9000}}
  - expect: {jobs: {gang: {reason: unsatisfiable}}}
