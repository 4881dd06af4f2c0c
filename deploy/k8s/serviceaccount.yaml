---
# Source: rushes/templates/serviceaccount.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "rushes-pods"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "pods"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
automountServiceAccountToken: false
