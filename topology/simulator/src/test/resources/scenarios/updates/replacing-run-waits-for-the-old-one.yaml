start: 2030-05-01T09:59:30Z
nodes: [{name: n1, cpu: 4, stopDelay: 90s}]
steps:
  - submit: {name: poll, cron: {schedule: "* * * * *", overlap: replace}, stopGrace: 2m, command: work}
  - wait: 2m50s
  - expect:
      jobs: {poll: {runs: 3}, poll-20300501-1001: {starts: 0}, poll-20300501-1002: {reason: dependency}}
      nodes: {n1: {tasks: 1}}
  - wait: 15s
  - expect: {jobs: {poll-20300501-1002: {running: 1}}, nodes: {n1: {tasks: 1}}}
