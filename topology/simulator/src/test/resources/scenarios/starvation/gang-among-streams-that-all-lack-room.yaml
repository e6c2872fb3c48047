# Room is short too, so every small task starts as the holder of the first reservation.
pool: {preemptAfter: never, queues: [{name: p, max: {cpu: 6}, queues: [{name: a, max: {cpu: 4}}, {name: b}]}, {name: c, max: {cpu: 4}, order: fifo}]}
nodes: [{name: old, cpu: 2}]
steps:
  - submit: {name: web, type: service, queue: p.b, user: y, resources: {cpu: 2}, command: v1}
  - join: {name: n0, cpu: 4, labels: {z: z0}}
  - join: {name: n1, cpu: 4, labels: {z: z1}}
  - submit: {name: e0, queue: p.a, user: x, command: sleep 67}
  - submit: {name: e1, queue: p.a, user: x, command: sleep 59}
  - submit: {name: e2, queue: p.b, user: x, command: sleep 61}
  - submit: {name: e3, queue: p.b, user: x, command: sleep 66}
  - submit: {name: e4, queue: p.b, user: x, command: sleep 48}
  - submit: {name: e5, queue: c, user: x, command: sleep 23}
  - submit: {name: e6, queue: p.a, user: y, command: sleep 43}
  - submit: {name: e7, queue: c, user: x, command: sleep 15}
  - wait: 1s
  - submit: {name: w0, queue: p.a, user: x, gang: true, instances: 2, resources: {cpu: 2}, command: sleep 30}
  - submit: {name: s0, queue: p.a, user: y, instances: 2000, command: sleep 106}
  - submit: {name: s1, queue: c, user: y, instances: 2000, command: sleep 54}
  - submit: {name: s2, queue: p.b, user: y, instances: 2000, command: sleep 105}
  - drain: {node: old}
  - wait: 10m
  - restart: scheduler
  - wait: 40m
  - expect: {jobs: {w0: {state: succeeded}}, nodes: {old: {state: drained}}}
