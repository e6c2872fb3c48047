# A held step skips its oldest runs once 100 wait, and says so in the log.
nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: tick, cron: "* * * * *", command: exit 0}
  - submit: {name: step, after: tick, command: exit 0}
  - hold: step
  - wait: 102m
  - release: step
  - expect: {jobs: {step: {runs: 100}, step-20300101-0002: null, step-20300101-0003: {state: succeeded}}}
