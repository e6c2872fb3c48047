kind: pool
halfLife: 7d
groups: {vision: [ana, bo]}
routes:
  - {group: vision, queue: research}
  - {user: cy, label: {tier: web}, queue: research}
queues:
  - name: research
    users: ["@vision", cy]
    groupMax: {vision: {gpu: 8}}
    preemptForUsers: true
    constraints: [rack = a]
    dedicated: true
    defaultTimeLimit: 1h
    maxTimeLimit: 2d
