pool: {queues: [{name: default, max: {cpu: 1}}]}
nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: a, instances: 4, command: work}
  - pool: {queues: [{name: default, users: ["@nobody"]}]}
  - pool: {queues: [{name: default, groupMax: {nobody: {cpu: 1}}}]}
  - pool: {routes: [{user: ana, queue: top}], queues: [{name: default}, {name: top, queues: [{name: leaf}]}]}
  - pool: {queues: [{name: default, defaultTimeLimit: 2h, maxTimeLimit: 1h}]}
  - expect:
      jobs: {a: {running: 1}}
      rejections: [{code: invalid}, {code: invalid}, {code: invalid}, {code: invalid}]
