# After one half-life with the whole pool, ana counts 4 CPUs of past use. So she gets 2, and bo 6.
pool: {halfLife: 1d, nodeTimeout: 1h}
nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: day, user: ana, instances: 8, command: sleep 86400}
  - submit: {name: more, user: ana, instances: 100, command: sleep 86400}
  - wait: 23h
  - submit: {name: new, user: bo, instances: 100, command: sleep 86400}
  - wait: 1h
  - expect: {jobs: {day: {state: succeeded}, more: {running: 2}, new: {running: 6}}}
  # Then ana's past is 3 and bo's is 3, and they are level.
  - wait: 1d
  - expect: {jobs: {more: {running: 4}, new: {running: 4}}}
