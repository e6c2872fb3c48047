# A whole installation on one machine: Kafka, a Schema Registry, two schedulers and two agents.
# Kafka has one copy of the data and no credentials, so it is not published. See docs/docker.md.
name: berth

x-berth: &berth
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  environment:
    BERTH_KAFKA: kafka:9092
    BERTH_REGISTRY: http://registry:8081

x-scheduler: &scheduler
  <<: *berth
  command: >-
    server --data /var/lib/berth --partitions 2 --standbys 1
    --host 0.0.0.0 --port 8470 --tokens /etc/berth/tokens
  configs:
    - {source: tokens, target: /etc/berth/tokens}
  depends_on:
    registry: {condition: service_healthy}
  healthcheck:
    test:
      - CMD
      - bash
      - -c
      - exec 3<>/dev/tcp/127.0.0.1/8470 && printf 'GET /healthz HTTP/1.0\r\nHost:localhost\r\n\r\n' >&3 && head -1 <&3 | grep -q ' 200 '
    interval: 2s
    start_period: 2m

x-agent: &agent
  <<: *berth
  # Root, so that it can run tasks as a user who cannot touch its files.
  user: root
  depends_on:
    scheduler-1: {condition: service_healthy}

services:
  kafka:
    # 4.3.0 to 4.4.0 can lose a committed transaction (KAFKA-20734).
    image: apache/kafka:4.2.2
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: CLIENT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: CLIENT://kafka:9092
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CLIENT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      # With no other replica, only the disk can keep a record through a power cut.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # These shorten commits and takeovers.
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_GROUP_COORDINATOR_APPEND_LINGER_MS: 0
      KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS: 2000
      KAFKA_TRANSACTION_ABORT_TIMED_OUT_TRANSACTION_CLEANUP_INTERVAL_MS: 500
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/9092"]
      interval: 2s
      start_period: 2m

  registry:
    image: confluentinc/cp-schema-registry:8.0.0
    restart: unless-stopped
    environment:
      SCHEMA_REGISTRY_HOST_NAME: registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: kafka:9092
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC_REPLICATION_FACTOR: 1
    depends_on:
      kafka: {condition: service_healthy}
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/8081"]
      interval: 2s
      start_period: 2m

  scheduler-1:
    <<: *scheduler
    ports: ["127.0.0.1:8470:8470"]
    volumes: [scheduler-1:/var/lib/berth]

  scheduler-2:
    <<: *scheduler
    ports: ["127.0.0.1:8471:8470"]
    volumes: [scheduler-2:/var/lib/berth]

  agent-1:
    <<: *agent
    command: agent --data /var/lib/berth --node agent-1 --address agent-1 --cpu 2 --run-as nobody
    volumes: [agent-1:/var/lib/berth]

  agent-2:
    <<: *agent
    command: agent --data /var/lib/berth --node agent-2 --address agent-2 --cpu 2 --run-as nobody
    volumes: [agent-2:/var/lib/berth]

configs:
  tokens:
    content: "admin admin ${BERTH_TOKEN:?set it to a secret, such as the output of openssl rand -hex 24}"

volumes:
  kafka:
  scheduler-1:
  scheduler-2:
  agent-1:
  agent-2:
