# After an outage, parents that catch up under different times still start their step.
nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: hourly, cron: "0 * * * *", command: exit 0}
  - submit: {name: clean, after: hourly, command: exit 0}
  - submit: {name: daily, cron: "0 2 * * *", command: exit 0}
  - submit: {name: join, after: {clean: success, daily: success}, command: exit 0}
  - wait: 30m
  - outage: 3h
  - wait: 10m
  - expect: {jobs: {clean-20300101-0100: {state: succeeded}, join: {runs: 1}, join-20300101-0200: {state: succeeded}}}
