# A service grows from 2 instances to 5 in a pool with room for 4. The one that does not fit waits,
# as it would in a new job of 5. Nothing is stopped and nothing is rolled back.
nodes: [{name: node, count: 2, cpu: 4}]
steps:
  - submit: {name: shop, type: service, instances: 2, resources: {cpu: 2}, command: serve}
  - update: {name: shop, type: service, instances: 5, resources: {cpu: 2}, command: serve}
  - wait: 10m
  - expect: {jobs: {shop: {update: done, running: 4, waiting: 1, reason: no-room, stops: 0}}}
  - join: {name: node3, cpu: 4}
  - expect: {jobs: {shop: {running: 5, stops: 0}}, rejections: []}
