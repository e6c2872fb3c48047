pool: {queues: [{name: default, userMax: 5%}]}
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: query, instances: 3, command: sleep 30}
  - expect: {jobs: {query: {running: 1, reason: user-limit}}}
  - wait: 2m
  - expect: {jobs: {query: {state: succeeded}}}
