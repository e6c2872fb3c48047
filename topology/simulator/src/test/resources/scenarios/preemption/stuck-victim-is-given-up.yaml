# A minute after the victim's grace the evictor looks elsewhere.
nodes: [{name: good, cpu: 1}]
steps:
  - submit: {name: old, priority: 1, command: work}
  - join: {name: stuck, cpu: 1, stopDelay: never}
  - submit: {name: young, command: work}
  - submit: {name: high, priority: 5, command: work}
  - wait: 95s
  - expect: {jobs: {young: {stopping: 1}, old: {preemptions: 0}, high: {starts: 0}}}
  - wait: 40s
  - expect: {jobs: {old: {preemptions: 1}, high: {nodes: {0: good}}}}
