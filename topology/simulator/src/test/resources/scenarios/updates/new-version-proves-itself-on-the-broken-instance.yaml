# The second version stays up for a while before it dies, which must not count as healthy yet.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: api, type: service, instances: 2, command: good}
  - update: {name: api, type: service, instances: 2, update: {rollback: false}, command: exit 3}
  - wait: 1m
  - update: {name: api, type: service, instances: 2, update: {rollback: false}, command: "sleep 20; exit 3"}
  - wait: 10m
  - expect: {jobs: {api: {update: failed, commands: {1: good}, stops: 1}}}
