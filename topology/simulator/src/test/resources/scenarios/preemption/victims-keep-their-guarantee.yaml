# Evicting the large task would push its queue below its guarantee.
pool: {queues: [{name: a, guarantee: {cpu: 2}}, {name: b, guarantee: {cpu: 2}}]}
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: large, queue: b, resources: {cpu: 3}, command: work}
  - submit: {name: owner, queue: a, resources: {cpu: 2}, command: work}
  - wait: 10m
  - expect: {jobs: {large: {preemptions: 0}, owner: {starts: 0}}}
