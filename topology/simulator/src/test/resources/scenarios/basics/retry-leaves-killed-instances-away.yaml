# A retry is for the job's own instances: not for one that was killed, nor for a gap in a scope.
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: a, instances: 2, command: "sleep 10; exit 1"}
  - {update: {name: a, instances: 7, command: "sleep 10; exit 1"}, only: [6]}
  - kill: {job: a, instances: [1]}
  - wait: 20s
  - retry: a
  - expect: {jobs: {a: {nodes: {0: n1, 6: n1}}}}
