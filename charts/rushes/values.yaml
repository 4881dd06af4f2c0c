# docs/operations.md explains these. Kafka, PostgreSQL, S3 and any OpenSearch are yours to run. The chart holds no secret.

image:
  repository: rushes
  tag: ""  # The chart's appVersion if empty. A pool adds -cpu or -gpu.
  pullPolicy: IfNotPresent
  pullSecrets: []

# The names of Secrets in the release's namespace. Their keys are in the comments.
secrets:
  catalog: rushes-catalog  # url
  catalogAuthority: ""  # ca.crt, by which PostgreSQL is then checked
  tokens: rushes-tokens  # service; any of reader, editor and admin; metrics, for the ServiceMonitor
  s3: rushes-s3  # access-key-id, secret-access-key. Empty uses the pod's role.
  tls: ""  # tls.crt, tls.key, ca.crt. With it, every port speaks TLS.
  kafkaUser: ""  # username, password
  kafkaAuthority: ""  # ca.crt
  kafkaCertificate: ""  # tls.crt, tls.key
  opensearchUser: ""  # username, password
  opensearchAuthority: ""  # ca.crt
  opensearchCertificate: ""  # tls.crt, tls.key
  signOn: ""  # client-secret, for settings.oidc. Only the api gets it.
  auditCollector: ""  # authorization, the header for settings.audit.url. Only the api gets it.
  companyAuthority: ""  # ca.crt, by which the sign-on provider and the log collector are then checked
  europeana: ""  # key. Only the api gets it.
  webhooks: ""  # A key for each name in settings.webhooks, with its signing secret. Only the api gets it.
  channels: ""  # A key for each channel that has no url below, with its address. Only the recorder gets it.

kafka:
  brokers: kafka:9092
  prefix: rushes
  partitions: 12  # No stage can use more replicas than this.
  tls: false
  saslMechanism: ""  # PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512
  bucketEventsTopic: ""

s3:
  endpoint: http://s3:9000  # Empty for AWS.
  region: us-east-1
  blobs: s3://rushes/blobs
  index: s3://rushes/index

# With any hosts, the search index is there in place of s3.index, and several indexers may run. See docs/opensearch.md.
opensearch:
  hosts: []  # such as [https://opensearch.search.svc:9200]
  prefix: rushes
  shards: 1  # for each index, as it is made
  replicas: 1

model:
  name: google/siglip2-base-patch16-224  # A name on the hub, or a folder under /models.
  claim: ""  # A PersistentVolumeClaim for /models. With none, each pod downloads its own copy.
  offline: false  # The claim holds the model already: mount it read-only, and never ask the hub.

media:
  buckets: []  # s3://bucket/prefix places in which clients may name files
  volumes: []  # such as {claim: playout, path: /media/playout, subPath: done, watch: true}

# The live streams, by name, with the keys of docs/live.md. One that listens also needs the `port` and the `protocol`
# at which its sender reaches the Service `feeds`, such as {url: "srt://0.0.0.0:9000", listen: true, port: 9000, protocol: UDP}.
channels: {}
feedService: {type: ClusterIP, annotations: {}}

settings: {}  # Any other of docs/settings.md, such as {limits: {uploads: 32}}.

pools:
  cpu: {gpus: 0, nodeSelector: {}, tolerations: []}
  gpu:
    gpus: 1  # for each pod, which can use no more
    nodeSelector: {}
    tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]

# One entry is one Deployment. With KEDA, `scaling` takes the place of `replicas`, and its `fresh` and `backfill`
# are how many waiting tasks of that lane ask for one replica. With no GPU, move dcnn and agsda to the cpu pool.
# In the gpu pool, speech runs a larger Whisper. `make manifests` writes `is`, `calls` and `pool` from the stage table.
services:
  api:
    is: [public, mediaReader]
    calls: [mapper, dcnn, cascade, handcrafted, decode]
    pool: cpu
    replicas: 2
    resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 3Gi}}
  decode:
    is: [stage, mediaReader]
    pool: cpu
    replicas: 2
    scaling: {min: 1, max: 12, fresh: 1, backfill: 4}
    resources: {requests: {cpu: '2', memory: 1Gi, ephemeral-storage: 20Gi}, limits: {memory: 4Gi}}
  dcnn:
    is: [stage, modelReader]
    calls: [mapper]
    pool: gpu
    replicas: 1
    scaling: {min: 1, max: 4, fresh: 16, backfill: 128}
    resources: {requests: {cpu: '2', memory: 3Gi}, limits: {memory: 6Gi}}
  handcrafted:
    is: [stage]
    calls: [decode]
    pool: cpu
    replicas: 1
    scaling: {min: 1, max: 8, fresh: 2, backfill: 8}
    resources: {requests: {cpu: '2', memory: 1Gi, ephemeral-storage: 20Gi}, limits: {memory: 4Gi}}
  agsda:
    is: [stage, modelReader]
    calls: [mapper, dcnn, handcrafted]
    pool: gpu
    replicas: 1
    scaling: {min: 1, max: 2, fresh: 64, backfill: 512}
    resources: {requests: {cpu: '2', memory: 2Gi}, limits: {memory: 12Gi}}
  cascade:
    is: [stage]
    calls: [mapper, agsda, dcnn, handcrafted]
    pool: cpu
    replicas: 2
    scaling: {min: 2, max: 4, fresh: 32, backfill: 256}
    resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 2Gi}}
  stacking:
    is: [stage]
    pool: cpu
    replicas: 1
    scaling: {min: 1, max: 4, fresh: 32, backfill: 256}
    resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 2Gi}}
  events:
    is: [stage]
    calls: [mapper, decode, handcrafted]
    pool: cpu
    replicas: 1
    scaling: {min: 1, max: 8, fresh: 4, backfill: 32}
    resources: {requests: {cpu: '2', memory: 1Gi}, limits: {memory: 6Gi}}
  speech:
    is: [stage, mediaReader, modelReader]
    pool: cpu
    replicas: 1
    scaling: {min: 1, max: 12, fresh: 1, backfill: 4}
    resources: {requests: {cpu: '2', memory: 2Gi, ephemeral-storage: 5Gi}, limits: {memory: 8Gi}}
  ocr:
    is: [stage]
    calls: [decode]
    pool: cpu
    replicas: 1
    scaling: {min: 1, max: 12, fresh: 1, backfill: 4}
    resources: {requests: {cpu: '1', memory: 1Gi}, limits: {memory: 3Gi}}
  structure:
    is: [stage, modelReader]
    calls: [handcrafted]
    pool: cpu
    replicas: 1
    scaling: {min: 1, max: 4, fresh: 16, backfill: 128}
    resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 3Gi}}
  proxy:
    is: [stage, mediaReader]
    pool: cpu
    replicas: 1
    scaling: {min: 1, max: 8, fresh: 2, backfill: 8}
    resources: {requests: {cpu: '2', memory: 1Gi, ephemeral-storage: 10Gi}, limits: {memory: 4Gi}}
  recorder:
    is: [recording, mediaReader]
    pool: cpu
    replicas: 1
    resources: {requests: {cpu: 250m, memory: 1Gi}, limits: {memory: 4Gi}}
  mapper:
    is: [modelReader]
    pool: cpu
    replicas: 2
    resources: {requests: {cpu: '1', memory: 2Gi}, limits: {memory: 3Gi}}
  indexer:
    is: [stage, single]
    calls: [cascade, stacking]
    pool: cpu
    replicas: 1
    resources: {requests: {cpu: '1', memory: 2Gi}, limits: {memory: 8Gi}}

prepare:  # the Job that migrates the catalog and creates the topics
  pool: cpu
  resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 1Gi}}

backup:  # a CronJob that runs `rushes backup`
  target: ""  # s3://bucket/prefix, under which each backup gets a prefix of its own. Empty takes none.
  schedule: 0 2 * * *
  pool: cpu
  resources: {requests: {cpu: 500m, memory: 512Mi, ephemeral-storage: 10Gi}, limits: {memory: 2Gi}}

pods:
  listen: 0.0.0.0  # "[::]" on an IPv6 cluster
  annotations: {}
  labels: {}
  env: []
  securityContext: {runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch}

serviceAccount: {annotations: {}}
publicService: {type: ClusterIP, annotations: {}}
disruptionBudgets: {enabled: true}

networkPolicies:
  enabled: true
  clients: [{namespaceSelector: {}}]  # who may reach the api: any pod in the cluster
  senders: []  # who may reach the channels that listen, such as [{ipBlock: {cidr: 10.20.0.0/24}}]
  scrapers: [{namespaceSelector: {}}]  # who may reach each pod's HTTP port
  egress: []  # With any rule here, pods reach only these, DNS and each other.

keda: {enabled: false, pollingInterval: 15, scaleDownAfter: 300, kafkaVersion: 2.1.0}
serviceMonitor: {enabled: false, interval: 30s, labels: {}}
prometheusRule: {enabled: false, labels: {}, without: []}
dashboards: {enabled: false, annotations: {}}
