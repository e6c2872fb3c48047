nodes: [{name: n}]
steps:
  - submit: {name: a, type: service, command: x, everyNode: true, update: {surge: 1}}
  - submit: {name: b, type: service, command: x, onDisconnect: stop, update: {surge: 1}}
  - submit: {name: c, type: service, command: x, everyNode: true, instances: 3}
  - submit: {name: d, type: service, command: x, expose: a.test}
  - submit: {name: e, type: service, command: x, ports: [http], expose: "a`) || Host(`b"}
  - submit: {name: f, command: x, ports: {a: 80, b: 80}}
  - submit: {name: g, command: x, ports: {a: 70000}}
  - submit: {name: h, command: x, shutdownDelay: 5s}
  - submit: {name: i, type: service, command: x, shutdownDelay: 11m}
  - expect:
      rejections: [{job: a}, {job: b}, {job: c}, {job: d}, {job: e}, {job: f}, {job: g}, {job: h}, {job: i, code: limit}]
