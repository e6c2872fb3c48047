# 01:30 comes twice on 3 November 2019 in New York; the job runs once.
start: 2019-11-03T00:00:00Z
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: nightly, cron: {schedule: "30 1 * * *", zone: America/New_York}, command: sleep 5}
  - wait: 12h
  - expect: {jobs: {nightly: {runs: 1}}}
