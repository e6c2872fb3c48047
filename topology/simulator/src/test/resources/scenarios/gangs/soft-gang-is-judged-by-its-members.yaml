# A gang too large for the pool is given back, unless it may fall back.
pool: {unsatisfiableGrace: 30s}
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: whole, instances: 4, gang: true, command: work}
  - submit: {name: soft, instances: 4, gang: {timeout: 1m, style: soft}, command: work}
  - expect: {jobs: {whole: {reason: unsatisfiable}, soft: {reason: no-room}}}
  - wait: 1m
  - expect:
      jobs: {soft: {nodes: {0: n1, 1: n1}}}
      rejections: [{job: whole, code: unsatisfiable}]
