# Each queue gets its guarantee, and what is left goes by weight.
pool: {queues: [{name: a, guarantee: {cpu: 6}}, {name: b, weight: 2}, {name: c}]}
steps:
  - submit: {name: c, queue: c, instances: 20, command: work}
  - submit: {name: b, queue: b, instances: 20, command: work}
  - submit: {name: a, queue: a, instances: 20, command: work}
  - join: {name: n1, cpu: 12}
  - expect: {jobs: {a: {running: 6}, b: {running: 4}, c: {running: 2}}}
