# A run that is due while the last is live is skipped, replaces it, or runs beside it.
start: 2030-01-01T00:00:30Z
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: skip, cron: {schedule: "* * * * *"}, command: work}
  - submit: {name: replace, cron: {schedule: "* * * * *", overlap: replace}, command: work}
  - submit: {name: allow, cron: {schedule: "* * * * *", overlap: allow}, command: work}
  - wait: 3m
  - expect:
      jobs: {skip: {runs: 1}, replace: {runs: 3, stops: 2}, allow: {runs: 3, stops: 0}}
      nodes: {n1: {tasks: 5}}
