# Tasks run through an outage unless they must never run twice; those start again after it.
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: web, type: service, command: serve}
  - submit: {name: db, type: service, onDisconnect: stop, command: serve}
  - outage: 10m
  - expect: {jobs: {web: {running: 1, starts: 1}, db: {running: 1, starts: 2, failures: 0}}}
