# Work that fits only on a drained node gets one notice, and goes on waiting.
pool: {unsatisfiableGrace: 1m}
nodes: [{name: n1, cpu: 1}]
steps:
  - drain: n1
  - submit: {name: a, command: work}
  - wait: 1h
  - expect:
      jobs: {a: {state: waiting}}
      rejections: [{job: a, code: unsatisfiable, final: false}]
  - undrain: n1
  - expect: {jobs: {a: {running: 1}}}
