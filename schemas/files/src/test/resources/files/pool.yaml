kind: pool
name: research
nodeTimeout: 1m
unsatisfiableGrace: 1h
preemptAfter: never
reserveAfter: 2m
placement: spread
queues:
  - name: prod
    guarantee: {cpu: 40, memory: 1Ti}
    max: 80%
    weight: 2.5
    queues:
      - name: web
        guarantee: 33.3%
        order: short
        ageLimit: 1d
        minUserPercent: 25
        userMax: {gpu: 8}
        minRunTime: 5m
        preemptible: false
        maxRunningJobs: 50
        maxJobs: 10000
        closed: true
        users: [ana, bo]
  - name: nobody
    users: []
