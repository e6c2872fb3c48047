# With tiny bounds the command takes several steps, and nothing starts in between.
bounds: tiny
nodes: [{name: n, cpu: 1}]
steps:
  - submit: &job {name: a, labels: {team: x}, command: work}
  - submit: {<<: *job, name: b}
  - submit: {<<: *job, name: c, after: {a: end}}
  - submit: {<<: *job, name: d}
  - submit: {<<: *job, name: e}
  - submit: {<<: *job, name: theirs, user: bo, resources: {cpu: 2}, onUnsatisfiable: wait}
  - submit: {name: plain, resources: {cpu: 2}, onUnsatisfiable: wait, command: work}
  - hold: {label: team=x, state: waiting}
  - expect: {jobs: {a: {held: false}, b: {held: true}, e: {held: true}, theirs: {held: false}, plain: {held: false}}}
  - release: {user: user}
  - cancel: {label: team}
  - cancel: {label: ""}
  - expect: {jobs: {theirs: {state: waiting}, plain: {state: waiting}}, queues: {default: {used: {}}}, rejections: [{code: invalid}]}
  - {cancel: {label: team=x}, force: true}
  - expect: {jobs: {theirs: {state: cancelled}}}
  - retry: {user: bo}
  - expect: {jobs: {theirs: {state: waiting}}}
