nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: api, type: service, resources: {cpu: 2}, command: serve}
  - submit: {name: hog, priority: 5, resources: {cpu: 2}, preemptible: false, command: work}
  - exit: {job: api, code: 9}
  - expect: {jobs: {api: {reason: backoff}, hog: {reason: reserved}}}
  - wait: 2s
  - expect: {jobs: {api: {running: 1}, hog: {starts: 0}}}
