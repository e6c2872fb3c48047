nodes: [{name: n, cpu: 8}]
steps:
  - submit: &web {name: web, user: ana, type: service, command: v1, ports: [http], expose: a.test, update: {watch: 10s}}
  - submit: {<<: *web, name: blue}
  - submit: {<<: *web, name: thief, user: bo}
  - cancel: blue
  - expect: {rejections: [{job: thief, code: conflict}]}
  # An update that may still roll back keeps its old host.
  - update: {<<: *web, command: v2, expose: b.test}
  - submit: {<<: *web, name: thief, user: bo}
  - wait: 10s
  - submit: {<<: *web, name: heir, user: bo}
  - rollback: web
  - update: {<<: *web, name: heir, user: bo, expose: b.test}
  - update: {<<: *web, expose: b.test, ports: [web]}
  - expect:
      jobs: {web: {update: done, commands: {0: v2}}, heir: {running: 1, stops: 0}}
      rejections: [{job: thief, code: conflict}, {job: web, code: conflict}, {job: heir, code: conflict}, {job: web, code: invalid}]
