nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: fetch, command: work}
  - submit: {name: build, after: fetch, command: work}
  - submit: {name: tidy, after: {build: end}, command: exit 0}
  - submit: {name: alert, after: {build: failure}, command: exit 0}
  - exit: {job: fetch, code: 2}
  - expect: {jobs: {build: {state: rejected}, tidy: {state: succeeded}, alert: {state: rejected}}}
