# The old version fails too.
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: web, type: service, command: serve v1}
  - update: {name: web, type: service, command: "sleep 5; exit 1"}
  - wait: 10s
  - expect: {jobs: {web: {update: rolling-back, commands: {0: serve v1}}}}
  - exit: {job: web, code: 1}
  - expect: {jobs: {web: {update: failed}}}
