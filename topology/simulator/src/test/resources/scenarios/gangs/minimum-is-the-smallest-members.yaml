# The minimum does not depend on the order of the roles.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: a, gang: {min: 2}, command: sleep 5, roles: [{name: s, instances: 2}, {name: b, instances: 2, resources: {cpu: 3}}]}
  - wait: 1m
  - expect: {jobs: {a: {state: succeeded}}}
  - submit: {name: b, gang: {min: 2}, command: sleep 5, roles: [{name: b, instances: 2, resources: {cpu: 3}}, {name: s, instances: 2}]}
  - wait: 11m
  - expect: {jobs: {b: {state: succeeded}}}
