---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 1
  minReadySeconds: 35
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "agsda"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: agsda
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      tolerations:
      - effect: NoSchedule
        key: nvidia.com/gpu
        operator: Exists
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
        - name: models
          emptyDir: {}
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "agsda"
      containers:
        - name: "agsda"
          args: [serve, --target, "agsda"]
          image: "rushes:0.1.0-gpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 12Gi
              nvidia.com/gpu: 1
            requests:
              cpu: "2"
              memory: 2Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cuda
            - name: RUSHES_CORES
              valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
            - name: RUSHES_PEERS_MAPPER
              value: "rushes-mapper.rushes.svc:50051"
            - name: RUSHES_PEERS_DCNN
              value: "rushes-dcnn.rushes.svc:50051"
            - name: RUSHES_PEERS_HANDCRAFTED
              value: "rushes-handcrafted.rushes.svc:50051"
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
            - {name: models, mountPath: /models, readOnly: false}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 2
  minReadySeconds: 35
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "api"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: api
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "api"
      containers:
        - name: "api"
          args: [serve, --target, "api"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 3Gi
            requests:
              cpu: 500m
              memory: 1Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_PEERS_MAPPER
              value: "rushes-mapper.rushes.svc:50051"
            - name: RUSHES_PEERS_DCNN
              value: "rushes-dcnn.rushes.svc:50051"
            - name: RUSHES_PEERS_CASCADE
              value: "rushes-cascade.rushes.svc:50051"
            - name: RUSHES_PEERS_HANDCRAFTED
              value: "rushes-handcrafted.rushes.svc:50051"
            - name: RUSHES_PEERS_DECODE
              value: "rushes-decode.rushes.svc:50051"
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 2
  minReadySeconds: 35
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "cascade"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: cascade
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "cascade"
      containers:
        - name: "cascade"
          args: [serve, --target, "cascade"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: 250m
              memory: 512Mi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CORES
              valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
            - name: RUSHES_PEERS_MAPPER
              value: "rushes-mapper.rushes.svc:50051"
            - name: RUSHES_PEERS_AGSDA
              value: "rushes-agsda.rushes.svc:50051"
            - name: RUSHES_PEERS_DCNN
              value: "rushes-dcnn.rushes.svc:50051"
            - name: RUSHES_PEERS_HANDCRAFTED
              value: "rushes-handcrafted.rushes.svc:50051"
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 1
  minReadySeconds: 35
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "dcnn"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: dcnn
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      tolerations:
      - effect: NoSchedule
        key: nvidia.com/gpu
        operator: Exists
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
        - name: models
          emptyDir: {}
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "dcnn"
      containers:
        - name: "dcnn"
          args: [serve, --target, "dcnn"]
          image: "rushes:0.1.0-gpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 6Gi
              nvidia.com/gpu: 1
            requests:
              cpu: "2"
              memory: 3Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cuda
            - name: RUSHES_CORES
              valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
            - name: RUSHES_PEERS_MAPPER
              value: "rushes-mapper.rushes.svc:50051"
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
            - {name: models, mountPath: /models, readOnly: false}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 2
  minReadySeconds: 35
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "decode"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: decode
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "decode"
      containers:
        - name: "decode"
          args: [serve, --target, "decode"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 4Gi
            requests:
              cpu: "2"
              ephemeral-storage: 20Gi
              memory: 1Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CORES
              valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 1
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "events"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: events
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
      terminationGracePeriodSeconds: 45
      containers:
        - name: "events"
          args: [serve, --target, "events"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 6Gi
            requests:
              cpu: "2"
              memory: 1Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CORES
              valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
            - name: RUSHES_PEERS_MAPPER
              value: "rushes-mapper.rushes.svc:50051"
            - name: RUSHES_PEERS_DECODE
              value: "rushes-decode.rushes.svc:50051"
            - name: RUSHES_PEERS_HANDCRAFTED
              value: "rushes-handcrafted.rushes.svc:50051"
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 1
  minReadySeconds: 35
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "handcrafted"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: handcrafted
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "handcrafted"
      containers:
        - name: "handcrafted"
          args: [serve, --target, "handcrafted"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 4Gi
            requests:
              cpu: "2"
              ephemeral-storage: 20Gi
              memory: 1Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CORES
              valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
            - name: RUSHES_PEERS_DECODE
              value: "rushes-decode.rushes.svc:50051"
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 1
  progressDeadlineSeconds: 2400
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "indexer"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: indexer
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
      terminationGracePeriodSeconds: 45
      containers:
        - name: "indexer"
          args: [serve, --target, "indexer"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 8Gi
            requests:
              cpu: "1"
              memory: 2Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CORES
              valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
            - name: RUSHES_PEERS_CASCADE
              value: "rushes-cascade.rushes.svc:50051"
            - name: RUSHES_PEERS_STACKING
              value: "rushes-stacking.rushes.svc:50051"
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 2
  minReadySeconds: 35
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "mapper"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: mapper
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
        - name: models
          emptyDir: {}
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "mapper"
      containers:
        - name: "mapper"
          args: [serve, --target, "mapper"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 3Gi
            requests:
              cpu: "1"
              memory: 2Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
            - {name: models, mountPath: /models, readOnly: false}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 1
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "ocr"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: ocr
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
      terminationGracePeriodSeconds: 45
      containers:
        - name: "ocr"
          args: [serve, --target, "ocr"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 3Gi
            requests:
              cpu: "1"
              memory: 1Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CORES
              valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
            - name: RUSHES_PEERS_DECODE
              value: "rushes-decode.rushes.svc:50051"
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 1
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "proxy"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: proxy
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
      terminationGracePeriodSeconds: 45
      containers:
        - name: "proxy"
          args: [serve, --target, "proxy"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 4Gi
            requests:
              cpu: "2"
              ephemeral-storage: 10Gi
              memory: 1Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CORES
              valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 1
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "recorder"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: recorder
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
      terminationGracePeriodSeconds: 45
      containers:
        - name: "recorder"
          args: [serve, --target, "recorder"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 4Gi
            requests:
              cpu: 250m
              memory: 1Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 1
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "speech"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: speech
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
        - name: models
          emptyDir: {}
      terminationGracePeriodSeconds: 45
      containers:
        - name: "speech"
          args: [serve, --target, "speech"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 8Gi
            requests:
              cpu: "2"
              ephemeral-storage: 5Gi
              memory: 2Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CORES
              valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
            - {name: models, mountPath: /models, readOnly: false}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 1
  minReadySeconds: 35
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "stacking"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: stacking
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rushes
              app.kubernetes.io/instance: "rushes"
              app.kubernetes.io/component: "stacking"
      containers:
        - name: "stacking"
          args: [serve, --target, "stacking"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: 250m
              memory: 512Mi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CORES
              valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
---
# Source: rushes/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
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
  replicas: 1
  progressDeadlineSeconds: 2400
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rushes
      app.kubernetes.io/instance: "rushes"
      app.kubernetes.io/component: "structure"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: structure
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
        - name: models
          emptyDir: {}
      terminationGracePeriodSeconds: 45
      containers:
        - name: "structure"
          args: [serve, --target, "structure"]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 3Gi
            requests:
              cpu: 500m
              memory: 1Gi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CORES
              valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
            - name: RUSHES_PEERS_HANDCRAFTED
              value: "rushes-handcrafted.rushes.svc:50051"
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
            - {name: models, mountPath: /models, readOnly: false}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
