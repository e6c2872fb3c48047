# The waiting instance is dropped, the running one runs on, and the job ends rejected.
pool: {unsatisfiableGrace: 1m}
nodes: [{name: n1, cpu: 2}]
steps:
  - submit:
      name: a
      command: sleep 200
      roles: [{name: small}, {name: large, resources: {cpu: 8}}]
  - wait: 61s
  - expect:
      jobs: {a: {running: 1, waiting: 0}}
      rejections: [{job: a, code: unsatisfiable, final: true}]
  - wait: 3m
  - expect: {jobs: {a: {state: rejected, stops: 0}}, rejections: []}
