---
# Source: rushes/templates/settings.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: "rushes-settings"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "settings"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
data:
  rushes.toml: "http_hosts = [\"rushes-api.rushes.svc\"]\n"
