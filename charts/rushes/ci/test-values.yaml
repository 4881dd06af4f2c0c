# Every part of the chart, turned on.
image:
  pullSecrets: [registry]
secrets:
  catalogAuthority: rushes-catalog-authority
  tls: rushes-tls
  kafkaUser: rushes-kafka-user
  kafkaAuthority: rushes-kafka-authority
  kafkaCertificate: rushes-kafka-certificate
  europeana: rushes-europeana
  webhooks: rushes-webhooks
kafka:
  brokers: kafka-0.kafka.svc:9093,kafka-1.kafka.svc:9093
  prefix: newsroom
  tls: true
  saslMechanism: SCRAM-SHA-512
  bucketEventsTopic: bucket-events
model:
  claim: rushes-models
  offline: true
media:
  buckets: [s3://archive/masters]
  volumes:
    - {claim: playout, path: /media/library, subPath: library}
    - {claim: playout, path: /media/incoming, subPath: incoming, watch: true}
settings:
  chunk_seconds: 60
  providers: {use: [wikidata, commons, europeana]}
  webhooks:
    mam: {url: "https://mam.example.org/hooks/rushes", events: [video.ready, video.deleted]}
  limits: {uploads: 32, upload_size: 2199023255552}
  kafka:
    replication: 3
    options: {client.rack: east, socket.timeout.ms: 30000}
backup:
  target: s3://backups/rushes
pools:
  cpu:
    nodeSelector: {pool: general}
  gpu:
    nodeSelector: {nvidia.com/gpu.present: "true"}
    runtimeClassName: nvidia
pods:
  annotations: {owner: archive}
  labels: {team: archive}
  env: [{name: TZ, value: Europe/London}]
serviceAccount:
  annotations: {owner: archive}
publicService:
  type: LoadBalancer
channels:
  studio-1: {url: "srt://0.0.0.0:9000", listen: true, port: 9000, protocol: UDP}
networkPolicies:
  senders: [{ipBlock: {cidr: 192.0.2.0/24}}]
  clients: [{namespaceSelector: {}}, {ipBlock: {cidr: 192.0.2.0/24}}]
  scrapers: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
  egress:
    - ports: [{port: 9093}, {port: 5432}, {port: 9000}]
keda: {enabled: true}
serviceMonitor: {enabled: true, labels: {release: monitoring}}
prometheusRule: {enabled: true, labels: {release: monitoring}}
dashboards: {enabled: true, annotations: {grafana_folder: Rushes}}
