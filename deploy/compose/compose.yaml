# Every service in its own container on one host, with Kafka, PostgreSQL and S3. docs/operations.md has the commands.
name: rushes

x-settings: &settings
  RUSHES_GRPC: 0.0.0.0:50051
  RUSHES_HTTP: 0.0.0.0:8080
  RUSHES_KAFKA_BROKERS: kafka:9092
  RUSHES_CATALOG: postgresql://rushes@postgres/rushes
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
  RUSHES_BLOBS: s3://rushes/blobs
  RUSHES_INDEX: s3://rushes/index
  RUSHES_S3_ENDPOINT: http://s3:8333
  RUSHES_S3_REGION: us-east-1
  RUSHES_S3_ACCESS_KEY_ID: rushes
  RUSHES_S3_SECRET_ACCESS_KEY: ${S3_SECRET:?Set it in .env}
  RUSHES_TOKENS_SERVICE: ${SERVICE_TOKENS:?Set it in .env}
  RUSHES_TOKENS_ADMIN: ${ADMIN_TOKENS:?Set it in .env}
  RUSHES_TOKENS_EDITOR: ${EDITOR_TOKENS:-}
  RUSHES_TOKENS_READER: ${READER_TOKENS:-}
  RUSHES_PEERS_MAPPER: mapper:50051
  RUSHES_PEERS_DECODE: decode:50051
  RUSHES_PEERS_DCNN: dcnn:50051
  RUSHES_PEERS_HANDCRAFTED: handcrafted:50051
  RUSHES_PEERS_AGSDA: agsda:50051
  RUSHES_PEERS_CASCADE: cascade:50051
  RUSHES_PEERS_STACKING: stacking:50051
  RUSHES_MEDIA_FOLDERS: /media
  RUSHES_WATCH_FOLDERS: ${WATCH_FOLDERS:-}

x-service: &service
  image: rushes:0.1.0-cpu
  pull_policy: never
  environment: *settings
  restart: unless-stopped
  stop_grace_period: 45s
  init: true
  read_only: true
  tmpfs: [/tmp, "/var/lib/rushes:uid=10001,gid=10001"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    kafka: {condition: service_healthy}
    postgres: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/readyz')"]
    interval: 10s
    start_period: 30m  # for the model's download

x-media: &media
  type: bind
  source: ${MEDIA:?Set it in .env to the folder of your footage}
  target: /media
  read_only: true

services:
  api:
    <<: *service
    command: [serve, --target, api]
    environment:
      <<: *settings
      RUSHES_PROVIDERS_USE: ${PROVIDERS:-}
      RUSHES_PROVIDERS_CONTACT: ${PROVIDERS_CONTACT:-}
      RUSHES_PROVIDERS_EUROPEANA_KEY: ${EUROPEANA_KEY:-}
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]
    volumes: [*media]

  decode:
    <<: *service
    command: [serve, --target, decode]
    tmpfs: ["/var/lib/rushes:uid=10001,gid=10001"]
    volumes: [*media, /tmp]  # A cut clip is written to disk before it is sent.

  dcnn:
    <<: *service
    command: [serve, --target, dcnn]
    volumes: ["models:/models"]

  handcrafted:
    <<: *service
    command: [serve, --target, handcrafted]
    tmpfs: []
    volumes: [/tmp, /var/lib/rushes]  # Keypoints, and their index, are written to disk.

  agsda:
    <<: *service
    command: [serve, --target, agsda]
    volumes: ["models:/models"]

  cascade:
    <<: *service
    command: [serve, --target, cascade]

  stacking:
    <<: *service
    command: [serve, --target, stacking]

  events:
    <<: *service
    command: [serve, --target, events]

  structure:
    <<: *service
    command: [serve, --target, structure]
    volumes: ["models:/models"]

  speech:
    <<: *service
    command: [serve, --target, speech]
    tmpfs: ["/var/lib/rushes:uid=10001,gid=10001"]
    volumes: [*media, "models:/models", /tmp]  # The speech models are converted there.

  ocr:
    <<: *service
    command: [serve, --target, ocr]

  proxy:
    <<: *service
    command: [serve, --target, proxy]
    tmpfs: ["/var/lib/rushes:uid=10001,gid=10001"]
    volumes: [*media, /tmp]  # A proxy is written to disk before it is stored.

  mapper:
    <<: *service
    command: [serve, --target, mapper]
    volumes: ["models:/models"]

  indexer:
    <<: *service
    command: [serve, --target, indexer]
    container_name: rushes-indexer  # Compose cannot scale a named container, and only one may run.

  recorder:
    <<: *service
    command: [serve, --target, recorder]
    volumes: [*media]

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:9092,CONTROLLER://localhost:9093,HOST://:9094
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,HOST://127.0.0.1:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9094:9094"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 30s
      start_period: 2m

  postgres:
    image: postgres:18
    command: [postgres, -c, max_connections=200]  # Each service may open eight, and the default is 100.
    restart: unless-stopped
    environment:
      POSTGRES_USER: rushes
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rushes]
      interval: 10s
      start_period: 1m

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [mini, -dir=/data, -ip=s3, -admin.ui=false, -webdav=false, -s3.port.iceberg=0]
    environment:
      AWS_ACCESS_KEY_ID: rushes
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?Set it in .env}
    volumes: ["s3:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 10s
      start_period: 1m

  bucket:
    image: chrislusf/seaweedfs:4.18
    entrypoint: [sh, -c, "echo s3.bucket.create -name rushes | weed shell -master s3:9333"]
    depends_on:
      s3: {condition: service_healthy}

volumes: {kafka: {}, postgres: {}, s3: {}, models: {}}
