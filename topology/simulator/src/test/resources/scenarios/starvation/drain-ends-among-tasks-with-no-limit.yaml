nodes: [{name: old, cpu: 3}]
steps:
  - submit: {name: api, type: service, resources: {cpu: 3}, command: serve}
  - join: {name: new, cpu: 3}
  - submit: {name: first, command: sleep 15}
  - submit: {name: stream, instances: 500, command: sleep 50}
  - wait: 20s
  - drain: old
  - wait: 3m
  - expect: {nodes: {old: {state: drained}}}
