nodes: [{name: bad, cpu: 1}]
steps:
  - spoil: bad
  - submit: {name: job, command: work}
  - expect: {jobs: {job: {starts: 5, failures: 0, state: waiting}}}
  - wait: 35s
  - expect: {jobs: {job: {starts: 7}}}
  - return: bad
  - wait: 40s
  - expect: {jobs: {job: {starts: 8, running: 1}}}
