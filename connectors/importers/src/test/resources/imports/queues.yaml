partitions:
  - name: default
    placementrules:
      - {name: provided}
      - {name: tag, value: namespace, create: true}
    queues:
      - name: root
        submitacl: ops
        properties: {application.sort.policy: fair, preemption.delay: 1m30s}
        queues:
          - name: ml
            maxapplications: 12
            submitacl: ana researchers
            resources:
              guaranteed: {vcore: 10, memory: 64Gi}
              max: {vcore: 100, nvidia.com/gpu: 8}
            queues:
              - name: train
                resources:
                  guaranteed: {vcore: 2500m}
                properties: {preemption.policy: disabled, priority.offset: "10"}
                limits:
                  - {limit: each, users: ["*"], maxresources: {nvidia.com/gpu: 2}}
                  - {limit: named, users: [bo], maxapplications: 1}
          - name: team@home
            submitacl: "*"
            properties: {application.sort.policy: fifo}
