nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: fetch, cron: "0 * * * *", instances: 2, command: work}
  - submit: {name: parse, after: {fetch: each}, instances: 2, command: sleep 5}
  - wait: 1h
  - exit: {job: fetch-20300101-0100, instances: [1], code: 0}
  - expect: {jobs: {parse-20300101-0100: {nodes: {1: n}, reason: dependency}}}
