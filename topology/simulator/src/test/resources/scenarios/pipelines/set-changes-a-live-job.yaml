pool: {queues: [{name: default}, {name: small, max: {cpu: 1}}]}
nodes: [{name: n, cpu: 4}]
steps:
  - submit: {name: train, instances: 6, maxRunning: 2, timeLimit: 1m, command: sleep 90}
  - submit: {name: later, queue: small, instances: 2, after: train, command: work}
  - wait: 50s
  - set: {job: train, timeLimit: 2m, maxRunning: all, priority: 3}
  - set: {job: train, queue: small}
  - set: {job: later, queue: default}
  - expect: {jobs: {train: {running: 4, priority: 3, stops: 0}, later: {queue: default}}, rejections: [{job: train, code: invalid}]}
  - wait: 40s
  - expect: {jobs: {train: {succeeded: 2, running: 4, failures: 0}}}
  - set: {job: train, timeLimit: 30s, retries: 1}
  - expect: {jobs: {train: {failures: 2, failed: 0, reason: backoff}}}
  - set: {job: train, timeLimit: none}
  - wait: 2m
  - expect: {jobs: {train: {state: succeeded}, later: {running: 2}}}
