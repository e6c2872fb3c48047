# An agent that lost its data is let in once the old lease is over, and its old attempts are lost.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: a, command: work}
  - wipe: n1
  - wait: 20s
  - expect: {jobs: {a: {starts: 1}}, nodes: {n1: {tasks: 0}}}
  - wait: 1m
  - expect: {jobs: {a: {starts: 2, failures: 0}}, nodes: {n1: {tasks: 1}}, rejections: []}
