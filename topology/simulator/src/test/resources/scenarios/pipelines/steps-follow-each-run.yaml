nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: fetch, cron: "0 * * * *", command: sleep 60}
  - submit: {name: sweep, after: fetch, instances: 3, command: sleep 60}
  - submit: {name: reduce, after: sweep, delay: 5m, command: sleep 60}
  - submit: {name: alarm, after: {fetch: failure}, command: exit 0}
  - submit: {name: tidy, after: {fetch: end}, command: exit 0}
  - wait: 63m
  - expect: {jobs: {sweep-20300101-0100: {state: succeeded}, reduce-20300101-0100: {reason: delayed}, alarm: {runs: 0, state: waiting}, tidy: {runs: 1}}}
  - wait: 57m
  - exit: {job: fetch-20300101-0200, code: 1}
  - wait: 10m
  - expect: {jobs: {sweep: {runs: 1}, reduce: {runs: 1}, alarm-20300101-0200: {state: succeeded}, tidy: {runs: 2}}}
  # The retried run takes its steps along, but for those that it has had.
  - retry: fetch
  - wait: 10m
  - expect: {jobs: {reduce-20300101-0200: {state: succeeded}, alarm: {runs: 1}, tidy: {runs: 2}}, rejections: []}
  - cancel: fetch
  - expect: {jobs: {sweep: {state: rejected}, reduce: {state: rejected}, alarm: {state: rejected}}}
