# An HTTP service with three instances. It needs python3 on the nodes.
#
#   berth apply examples/service.yaml --wait
#   berth status web                                    # hosts, ports, versions and health
#   berth endpoints web                                 # host:port of each healthy instance
#   (change GREETING below)
#   berth apply examples/service.yaml --only 0 --wait   # a canary
#   berth apply examples/service.yaml --wait            # the rest, one at a time
#   berth rollout rollback web --wait                   # or undo the last step
name: web
type: service
instances: 3
env: {GREETING: hello}
command: |
  echo "$GREETING from instance $BERTH_INSTANCE" > index.html
  exec python3 -u -m http.server --bind 127.0.0.1 "$BERTH_PORT_HTTP"
resources: {cpu: 100m}
ports: [http]
health: {http: /, port: http, every: 500ms, grace: 20s}
update: {batch: 1, watch: 1s}
