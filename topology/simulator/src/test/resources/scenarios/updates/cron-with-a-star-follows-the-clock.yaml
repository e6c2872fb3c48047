# Paris has 02:00 to 03:00 twice on 27 October 2024. A schedule with a star runs in both.
start: 2024-10-26T23:50:00Z
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: sync, cron: {schedule: "*/20 * * * *", zone: Europe/Paris}, command: sleep 5}
  - wait: 2h
  - expect: {jobs: {sync: {runs: 6}}, rejections: []}
