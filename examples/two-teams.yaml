# Splits a pool between two teams. Each may borrow what the other leaves idle, and gives it back,
# by preemption, when the other has waited 30 s for its guarantee.
#
#   berth apply examples/two-teams.yaml
#   berth run --queue research -- echo hello
#   berth queues
kind: pool
preemptAfter: 30s
queues:
  - name: product
    guarantee: 60%
  - name: research
    guarantee: 40%
    minUserPercent: 25    # up to four users share it evenly
  - name: default         # for jobs that name no queue; it runs on idle room only
