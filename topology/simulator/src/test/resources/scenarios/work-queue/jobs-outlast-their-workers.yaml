# The job waits through an hour with no worker, and the loss of one costs it no retry.
nodes: [{name: n1, cpu: 4}, {name: w1, handlers: [resize]}, {name: w2, handlers: [mail]}]
steps:
  - submit: {name: a, handler: resize, input: sleep 100}
  - expect: {jobs: {a: {nodes: {0: w1}}}}
  - silence: w1
  - wait: 1h
  - expect:
      jobs: {a: {state: waiting, reason: unsatisfiable, failures: 0}}
      rejections: [{job: a, code: unsatisfiable, final: false}]
  - join: {name: w3, handlers: [mail, resize]}
  - wait: 100s
  - expect: {jobs: {a: {state: succeeded, starts: 2}}}
