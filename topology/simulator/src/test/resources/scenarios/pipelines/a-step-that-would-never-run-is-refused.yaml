nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: two, cron: "0 2 * * *", command: x}
  - submit: {name: three, cron: "0 3 * * *", command: x}
  - submit: {name: gone, cron: "0 2 * * *", command: x}
  - submit: {name: next, after: two, command: x}
  - cancel: gone
  - submit: {name: a, after: [next, three], command: x}
  - submit: {name: b, after: {next: end, two: failure}, command: x}
  - submit: {name: c, after: gone, command: x}
  - submit: {name: d, after: two, type: service, command: x}
  - submit: {name: e, after: two, cron: "0 2 * * *", command: x}
  - submit: {name: f, after: {two: each}, instances: 2, command: x}
  - update: {name: two, cron: "0 2 * * *", after: next, command: x}
  - update: {name: next, command: x}
  - expect:
      rejections: [{job: a, code: invalid}, {job: b, code: invalid}, {job: c, code: invalid}, {job: d, code: invalid}, {job: e, code: invalid}, {job: f, code: invalid}, {job: two, code: invalid}, {job: next, code: invalid}]
  - wait: 2h
  - exit: {job: two-20300101-0200, code: 0}
  - expect: {jobs: {next: {runs: 1}}}
  - submit: {name: paired, after: {two: each}, command: x}
  - submit: {name: g, after: {two: failure, paired: success}, command: x}
  - expect: {jobs: {paired: {state: waiting}, g: null}}
