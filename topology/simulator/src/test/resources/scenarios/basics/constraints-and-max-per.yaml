# Instances go only where their labels match, and no more to a rack than they allow.
nodes:
  - {name: a, count: 2, cpu: 4, labels: {rack: r1, disk: ssd}}
  - {name: b1, cpu: 4, labels: {rack: r2, disk: hdd}}
steps:
  - submit: {name: slow, constraints: ["disk != ssd"], command: work}
  - submit: {name: apart, instances: 5, maxPer: {rack: 2}, command: work}
  - expect: {jobs: {slow: {nodes: {0: b1}}, apart: {running: 4, waiting: 1, reason: no-room}}}
