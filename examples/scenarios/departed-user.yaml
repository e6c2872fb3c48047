# Three users share a queue. One cancels, and a late request for her job arrives after that.
# She is no longer active, so the other two get half each and not a third.
pool: {queues: [{name: default, guarantee: 100%, order: fifo, minUserPercent: 10}]}
steps:
  - submit: {name: render, user: ana, instances: 10, command: work}
  - submit: {name: train, user: bo, instances: 10, command: work}
  - submit: {name: index, user: cy, instances: 10, command: work}
  - join: {name: node1, cpu: 6}
  - expect:
      jobs: {render: {running: 2}, train: {running: 2}, index: {running: 2}}
      queues: {default: {activeUsers: [ana, bo, cy]}}
  - cancel: render
  - scale: {job: render, instances: 20}
  - expect:
      jobs: {render: {state: cancelled}, train: {running: 3}, index: {running: 3}}
      queues: {default: {activeUsers: [bo, cy]}}
      rejections: [{job: render, code: job-ended}]
