# 83% of 66% of two licences is more than one.
pool: {queues: [{name: default, max: 66%, userMax: 83%}]}
nodes: [{name: n1, cpu: 4, resources: {licence: 2}}]
steps:
  - submit: {name: a, resources: {licence: 1}, command: work}
  - expect: {jobs: {a: {running: 1}}}
