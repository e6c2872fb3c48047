# With no member left on the old rack, the rest may use another.
nodes: [{name: a, cpu: 2, labels: {rack: a}}]
steps:
  - submit: {name: g, instances: 4, gang: {min: 2, within: rack}, command: sleep 20}
  - join: {name: b, cpu: 4, labels: {rack: b}}
  - wait: 25s
  - silence: a
  - wait: 2h
  - expect: {jobs: {g: {reason: null, state: succeeded}}}
