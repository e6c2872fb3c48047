# A node that heartbeats but reads no placements keeps what it runs, and gets nothing more.
check: true
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: old, command: work}
  - deafen: n1
  - submit: {name: db, type: service, onDisconnect: stop, command: serve}
  - submit: {name: unwanted, command: work}
  - cancel: unwanted
  - join: {name: n2, cpu: 1}
  - expect: {jobs: {db: {nodes: {0: n1}}}}
  - wait: 70s
  - submit: {name: later, command: work}
  - expect:
      jobs:
        old: {nodes: {0: n1}, starts: 1}
        db: {nodes: {0: n2}, starts: 2, failures: 0}
        unwanted: {state: cancelled, stopping: 0}
        later: {starts: 0, reason: no-room}
  - return: n1
  - expect: {jobs: {db: {nodes: {0: n2}}, later: {nodes: {0: n1}}}, nodes: {n1: {tasks: 2}}}
