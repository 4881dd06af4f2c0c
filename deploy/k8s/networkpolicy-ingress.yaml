---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-agsda"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "agsda"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "agsda"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "cascade"
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-api"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "api"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "api"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 50051}, {port: 8080}]
      from:
        - namespaceSelector: {}
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-cascade"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "cascade"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "cascade"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "api"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "indexer"
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-dcnn"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "dcnn"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "dcnn"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "agsda"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "api"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "cascade"
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-decode"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "decode"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "decode"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "api"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "events"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "handcrafted"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "ocr"
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-events"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "events"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "events"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-handcrafted"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "handcrafted"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "handcrafted"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "agsda"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "api"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "cascade"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "events"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "structure"
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-indexer"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "indexer"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "indexer"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-mapper"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "mapper"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "mapper"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "agsda"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "api"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "cascade"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "dcnn"
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "events"
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-ocr"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "ocr"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "ocr"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-proxy"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "proxy"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "proxy"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-recorder"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "recorder"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "recorder"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-speech"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "speech"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "speech"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-stacking"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "stacking"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "stacking"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "indexer"
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
---
# Source: rushes/templates/networkpolicy-ingress.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "rushes-structure"
  namespace: "rushes"
  labels:
    app.kubernetes.io/name: rushes
    app.kubernetes.io/instance: "rushes"
    app.kubernetes.io/component: "structure"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: "Helm"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "structure"
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      from:
        - namespaceSelector: {}
