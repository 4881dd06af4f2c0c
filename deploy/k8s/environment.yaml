---
# Source: rushes/templates/environment.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: "rushes-environment"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "environment"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
data:
  HF_HUB_CACHE: /models
  HF_HUB_OFFLINE: "0"
  RUSHES_DATA: /var/lib/rushes
  RUSHES_CONFIG: /etc/rushes/settings/rushes.toml
  RUSHES_GRPC: "0.0.0.0:50051"
  RUSHES_HTTP: "0.0.0.0:8080"
  RUSHES_MODEL: "google/siglip2-base-patch16-224"
  RUSHES_BLOBS: "s3://rushes/blobs"
  RUSHES_INDEX: "s3://rushes/index"
  RUSHES_S3_ENDPOINT: "http://s3:9000"
  RUSHES_S3_REGION: "us-east-1"
  RUSHES_OPENSEARCH_HOSTS: ""
  RUSHES_OPENSEARCH_PREFIX: "rushes"
  RUSHES_OPENSEARCH_SHARDS: "1"
  RUSHES_OPENSEARCH_REPLICAS: "1"
  RUSHES_MEDIA_FOLDERS: ""
  RUSHES_WATCH_FOLDERS: ""
  RUSHES_KAFKA_BROKERS: "kafka:9092"
  RUSHES_KAFKA_PREFIX: "rushes"
  RUSHES_KAFKA_PARTITIONS: "12"
  RUSHES_KAFKA_TLS: "false"
  RUSHES_KAFKA_SASL_MECHANISM: ""
  RUSHES_KAFKA_BUCKET_EVENTS_TOPIC: ""
