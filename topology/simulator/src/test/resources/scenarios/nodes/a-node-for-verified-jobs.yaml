# A node with --run-as-submitter and no --run-as has no account for a name that was only claimed.
nodes: [{name: n1, cpu: 4, abilities: [command, accounts, verified-only]}]
steps:
  - {submit: {name: known, command: sleep 600}, verified: true}
  - submit: {name: claimed, command: sleep 600, onUnsatisfiable: wait}
  - expect: {jobs: {known: {running: 1}, claimed: {state: waiting, reason: unsatisfiable}}}
  - join: {name: n2, cpu: 4}
  - expect: {jobs: {claimed: {nodes: {0: n2}}}}
