# A node in use cannot be forgotten.
nodes: [{name: n, count: 3, cpu: 1}]
steps:
  - silence: n2
  - drain: n3
  - wait: 1m
  - forget: n1
  - forget: n2
  - forget: n3
  - expect:
      nodes: {n1: {state: ready}, n2: {state: none}}
      rejections: [{node: n1, code: conflict}]
