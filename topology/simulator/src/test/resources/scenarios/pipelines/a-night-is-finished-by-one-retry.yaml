nodes: [{name: n, count: 4, cpu: 64, memory: 256Gi}]
steps:
  - submit: {name: fetch, cron: "0 2 * * *", command: exit 0}
  - submit: {name: sweep, after: fetch, instances: 200, resources: {memory: 1Gi}, command: sleep 60}
  - submit: {name: reduce, after: sweep, command: exit 0}
  - submit: {name: alarm, after: {sweep: failure}, command: exit 0}
  - wait: 2h
  - exit: {job: sweep-20300101-0200, instances: [137], code: 137}
  - wait: 1m
  - expect: {jobs: {alarm: {runs: 1}, reduce: {runs: 0}}}
  - retry: {job: sweep-20300101-0200, file: {command: sleep 30, resources: {memory: 8Gi}}, downstream: true}
  - expect: {jobs: {sweep-20300101-0200: {commands: {137: sleep 30}}}, queues: {default: {used: {memory: 8Gi}}}}
  - wait: 30s
  - expect: {jobs: {fetch: {starts: 1}, sweep: {starts: 201, runs: 1}, reduce-20300101-0200: {state: succeeded}, alarm: {runs: 1}}}
