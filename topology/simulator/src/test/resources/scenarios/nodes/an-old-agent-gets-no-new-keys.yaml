# An agent of 0.1.0 says nothing of its abilities, which means that it runs plain commands.
nodes: [{name: old, cpu: 64, abilities: [command]}]
steps:
  - submit: {name: plain, command: sleep 600}
  - submit: {name: a, command: sleep 600, image: alpine, onUnsatisfiable: wait}
  - submit: {name: b, command: sleep 600, files: {f: {text: x}}, onUnsatisfiable: wait}
  - submit: {name: c, command: sleep 600, secrets: {DB: db}, onUnsatisfiable: wait}
  - submit: {name: d, command: sleep 600, stdout: /out/a, onUnsatisfiable: wait}
  - submit: {name: e, command: sleep 600, stderr: /out/a, onUnsatisfiable: wait}
  - submit: {name: f, command: sleep 600, timeLimit: 1h, warn: {before: 5m}, onUnsatisfiable: wait}
  - expect:
      jobs:
        plain: {running: 1}
        a: {reason: unsatisfiable}
        b: {reason: unsatisfiable}
        c: {reason: unsatisfiable}
        d: {reason: unsatisfiable}
        e: {reason: unsatisfiable}
        f: {reason: unsatisfiable}
  - join: {name: new, cpu: 6}
  - expect: {nodes: {old: {tasks: 1}, new: {tasks: 6}}}
