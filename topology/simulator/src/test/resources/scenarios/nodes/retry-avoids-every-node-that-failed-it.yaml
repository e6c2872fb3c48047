nodes: [{name: a, cpu: 1}, {name: b, cpu: 2}, {name: c, cpu: 3}]
steps:
  - submit: {name: job, retries: 9, command: work}
  - exit: {job: job, code: 1}
  - wait: 10s
  - exit: {job: job, code: 1}
  - wait: 10s
  - expect: {jobs: {job: {nodes: {0: c}}}}
  - drain: a
  - drain: b
  - exit: {job: job, code: 1}
  - wait: 10s
  - expect: {jobs: {job: {running: 1, nodes: {0: c}}}}
