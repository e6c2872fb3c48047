pool:
  groups: {vision: [ana, bo]}
  routes: [{label: {tier: web}, queue: prod}, {group: vision, queue: research}, {user: cy, queue: etl}]
  queues: [{name: prod}, {name: research}, {name: etl}, {name: default}]
nodes: [{name: n, cpu: 32}]
steps:
  - submit: {name: a, user: ana, labels: {tier: web}, command: work}
  - submit: &b {name: b, user: bo, instances: 2, command: work}
  - submit: {name: c, user: cy, instances: 4, command: work}
  - submit: {name: d, user: di, instances: 8, command: work}
  - submit: {name: e, user: ana, queue: etl, command: work}
  - submit: {name: f, user: ana, queue: default, command: work}
  - apply: {<<: *b, instances: 3}
  - expect:
      queues: {prod: {used: {cpu: 1}}, research: {used: {cpu: 3}}, etl: {used: {cpu: 5}}, default: {used: {cpu: 9}}}
      rejections: []
