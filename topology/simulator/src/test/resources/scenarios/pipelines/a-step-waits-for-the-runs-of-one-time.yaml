# The quick parent's run is forgotten before the slow one's ends, and still counts.
nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: often, cron: "*/10 * * * *", command: exit 0}
  - submit: {name: daily, cron: {schedule: "0 2 * * *", zone: Europe/Berlin, overlap: allow}, command: sleep 30h}
  - submit: {name: join, after: [often, daily], command: exit 0}
  - wait: 30h
  - expect: {jobs: {join: {runs: 0}, often-20300101-0100: null}}
  - wait: 1h
  - expect: {jobs: {join: {runs: 1}, join-20300101-0100: {state: succeeded}}}
