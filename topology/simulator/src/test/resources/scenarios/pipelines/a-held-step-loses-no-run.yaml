nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: fetch, cron: "0 * * * *", command: exit 0}
  - submit: {name: load, after: fetch, serial: db, command: sleep 60}
  - hold: load
  - wait: 3h
  - expect: {jobs: {load: {runs: 0, reason: held}}}
  - release: load
  - expect: {jobs: {load: {runs: 3, running: 1}, load-20300101-0100: {running: 1}}}
