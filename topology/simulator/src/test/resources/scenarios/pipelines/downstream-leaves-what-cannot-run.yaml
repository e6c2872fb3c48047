nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: a, command: sleep 5; exit 1}
  - submit: {name: broken, command: sleep 9; exit 1}
  - submit: {name: b, after: a, command: exit 0}
  - submit: {name: c, after: [a, b], command: exit 0}
  - submit: {name: stuck, after: [b, broken], command: exit 0}
  - submit: {name: theirs, user: bo, after: a, command: exit 0}
  - wait: 9s
  - retry: {job: a, file: {command: exit 0}, downstream: true}
  - expect: {jobs: {c: {state: succeeded}, broken: {starts: 1}, stuck: {state: rejected}, theirs: {state: rejected}}}
