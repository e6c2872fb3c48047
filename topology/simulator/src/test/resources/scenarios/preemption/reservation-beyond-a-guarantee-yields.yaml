# Room kept for a job that would borrow it is open to a guarantee, though nobody has to be evicted.
pool: {queues: [{name: a, guarantee: {cpu: 3}}, {name: b, guarantee: {cpu: 4}}]}
nodes: [{name: n1, cpu: 4}, {name: n2, cpu: 4}]
steps:
  - submit: {name: web, queue: b, type: service, constraints: [node = n2], command: serve}
  - submit: {name: first, queue: b, constraints: [node = n1], timeLimit: 11m, command: sleep 600}
  - submit: {name: big, queue: a, resources: {cpu: 4}, command: work}
  - submit: {name: second, queue: b, constraints: [node = n1], command: work}
  - expect: {jobs: {second: {running: 0, reason: reserved}}}
  - wait: 31s
  - expect: {jobs: {second: {running: 1}, first: {preemptions: 0}, big: {running: 0}}}
