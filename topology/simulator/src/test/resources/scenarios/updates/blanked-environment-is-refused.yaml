nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: api, type: service, env: {TOKEN: abc, MODE: live}, command: serve}
  - update: {name: api, type: service, env: {TOKEN: "", MODE: ""}, command: serve}
  - expect: {jobs: {api: {stops: 0}}, rejections: [{code: invalid}]}
  - update: {name: api, type: service, env: {TOKEN: "", MODE: live}, command: serve}
  - expect: {jobs: {api: {stops: 1}}, rejections: []}
