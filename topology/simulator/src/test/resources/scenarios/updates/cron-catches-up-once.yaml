# Five runs are missed, and one makes up for them.
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: hourly, cron: {schedule: "30 * * * *", overlap: allow}, command: sleep 5}
  - outage: 5h
  - wait: 1m
  - expect: {jobs: {hourly: {runs: 1}}}
  - wait: 30m
  - expect: {jobs: {hourly: {runs: 2}}}
