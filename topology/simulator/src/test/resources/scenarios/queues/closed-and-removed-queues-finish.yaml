# Both refuse new jobs and run the old ones, and adding the queue back reopens it.
pool: {queues: [{name: a}, {name: b}]}
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: a1, queue: a, instances: 2, command: sleep 10}
  - submit: {name: b1, queue: b, command: sleep 10}
  - pool: {queues: [{name: b, closed: true}]}
  - submit: {name: a2, queue: a, command: work}
  - submit: {name: b2, queue: b, command: work}
  - wait: 30s
  - expect:
      jobs: {a1: {state: succeeded}, b1: {state: succeeded}}
      rejections: [{job: a2, code: queue-closed}, {job: b2, code: queue-closed}]
  - pool: {queues: [{name: a}]}
  - submit: {name: a2, queue: a, command: work}
  - expect: {jobs: {a2: {running: 1}}, rejections: []}
