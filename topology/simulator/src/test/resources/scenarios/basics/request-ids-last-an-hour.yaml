# Within the hour a repeat does nothing, even though the name is free again.
nodes: [{name: n1, cpu: 1}]
steps:
  - {submit: {name: a, command: sleep 5}, requestId: r1}
  - wait: 59m
  - {submit: {name: a, command: sleep 5}, requestId: r1}
  - expect: {jobs: {a: {state: succeeded}}, rejections: []}
