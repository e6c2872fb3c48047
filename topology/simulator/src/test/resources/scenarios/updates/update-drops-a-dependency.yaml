nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: one, command: work}
  - submit: {name: two, command: work}
  - submit: {name: api, type: service, after: [one, two], command: serve}
  - submit: {name: report, after: one, command: work}
  - update: {name: api, type: service, after: two, command: serve}
  - update: {name: report, command: work}
  - cancel: one
  - expect: {jobs: {api: {reason: dependency}, report: {running: 1}}, rejections: []}
  - exit: {job: two, code: 0}
  - expect: {jobs: {api: {running: 1}}}
