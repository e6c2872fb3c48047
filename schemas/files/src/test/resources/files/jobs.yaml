name: train
pool: research
queue: ml.vision
user: ana@example.com
priority: -5
maxRunning: 20
command: python train.py
workdir: /data/project
env: {MODE: fast, SEED: 7}
resources: {cpu: 2, memory: 1.5Gi}
constraints: ["zone in (a, b)", "disk != hdd"]
maxPer: {rack: 2}
retries: 3
timeLimit: 2h
stopGrace: 30s
preemptible: false
onUnsatisfiable: wait
onDisconnect: stop
after: {prepare: success, clean: end}
cron: {schedule: "30 2 * * *", zone: Europe/Paris, overlap: replace}
gang: {min: 4, timeout: 15m, style: soft, within: rack}
roles:
  - {name: worker, instances: 4, resources: {gpu: 1}, env: {MODE: slow}}
  - {name: chief, command: [python, chief.py], constraints: []}
---
name: web
type: service
instances: 3
command: ./serve
ports: [http, admin]
health: {http: /healthz, port: admin, every: 2s, grace: 1m}
maxUnavailable: 2
update:
  batch: [1, 5, 20]
  watch: 10s
  maxFailures: 1
  rollback: false
  pauseAfterBatch: true
  deadline: 1h
---
name: resize-9
labels: {team: vision}
handler: resize
input: '{"order": 9}'
retries: 3
backoff: {first: 10s, max: 1h}
noRetryOn: [2, out-of-memory]
delay: 10m
serial: customer-7
---
name: at-nine
command: wc -c
input: {base64: AAEC/w==}
startAt: 2030-01-01T09:00:00Z
---
name: boxed
image: python:3.12
command: ./run.sh
mounts: [/data, "/ref:/in:ro"]
files:
  run.sh: {text: "python train.py\n", executable: true}
  model:
    url: https://models.test/a.tar
    sha256: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
    unpack: true
secrets: {DB_PASSWORD: db}
stdout: /out/{job}-{instance}.log
stderr: /out/{job}-{attempt}.err
timeLimit: 1h
warn: {signal: SIGUSR2, before: 5m}
---
name: exporter
type: service
everyNode: true
command: ./export
ports: {metrics: 9100, admin: any}
expose: {host: Nodes.Example.com, port: metrics}
shutdownDelay: 5s
---
name: steady
type: service
command: ./serve
update: {surge: 2}
