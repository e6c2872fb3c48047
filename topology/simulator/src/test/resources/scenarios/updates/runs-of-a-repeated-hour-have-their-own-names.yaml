# Clocks in Berlin go back from 03:00 to 02:00 at 01:00 UTC, so 02:30 comes twice.
start: 2030-10-27T00:10:00Z
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: poll, cron: {schedule: "*/30 * * * *", zone: Europe/Berlin, overlap: allow}, command: work}
  - wait: 90m
  - expect: {jobs: {poll: {runs: 3, running: 3}}, rejections: []}
