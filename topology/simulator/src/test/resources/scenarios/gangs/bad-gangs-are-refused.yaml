# A timeout needs a style, and a service is no gang.
steps:
  - submit: {name: a, instances: 2, gang: {timeout: 1m}, command: work}
  - submit: {name: b, type: service, instances: 2, gang: true, command: serve}
  - expect: {rejections: [{job: a, code: invalid}, {job: b, code: invalid}]}
