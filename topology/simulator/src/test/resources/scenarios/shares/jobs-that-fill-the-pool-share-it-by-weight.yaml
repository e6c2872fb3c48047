# Only one task fits at a time. Of 40 turns, the queue of weight 3 gets 30.
pool: {halfLife: 7d, queues: [{name: heavy, weight: 3}, {name: light}]}
nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: h, queue: heavy, instances: 100, resources: {cpu: 8}, command: sleep 600}
  - submit: {name: l, queue: light, instances: 100, resources: {cpu: 8}, command: sleep 600}
  - wait: 400m
  - expect: {jobs: {h: {succeeded: 30}, l: {succeeded: 10}}}
