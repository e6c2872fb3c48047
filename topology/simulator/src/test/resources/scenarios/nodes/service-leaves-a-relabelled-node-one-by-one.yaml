nodes: [{name: a, cpu: 2, labels: {disk: ssd}, stopDelay: 5s}]
steps:
  - submit: {name: db, type: service, instances: 2, constraints: [disk = ssd], command: serve}
  - join: {name: a, cpu: 2, labels: {disk: hdd}, stopDelay: 5s}
  - wait: 5m
  - expect: {jobs: {db: {healthy: 2, stops: 0}}}
  - join: {name: b, cpu: 2, labels: {disk: ssd}}
  - expect: {jobs: {db: {healthy: 1}}}
  - wait: 20s
  - expect: {jobs: {db: {healthy: 2, nodes: {0: b, 1: b}}}}
