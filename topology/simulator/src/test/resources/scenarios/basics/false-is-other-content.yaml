# The same request id with a key set to false is another command.
nodes: [{name: n1, cpu: 2}]
steps:
  - {submit: {name: a, command: work}, requestId: r}
  - {submit: {name: a, preemptible: false, command: work}, requestId: r}
  - expect: {rejections: [{job: a, code: conflict}]}
