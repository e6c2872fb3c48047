# The image called slow takes 70 s to pull. That is neither a lost placement nor part of the limit.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: a, command: sleep 20, image: slow, timeLimit: 30s}
  - wait: 95s
  - expect: {jobs: {a: {state: succeeded, starts: 1, failures: 0}}}
