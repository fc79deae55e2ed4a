apiVersion: apps/v1
kind: StatefulSet
metadata: { name: thrice-qdrant }
spec:
  serviceName: thrice-qdrant
  selector:
    matchLabels: { app.kubernetes.io/component: qdrant }
  template:
    metadata:
      labels: { app.kubernetes.io/component: qdrant }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000 }
      containers:
        - name: qdrant
          image: qdrant/qdrant:v1.18.3-unprivileged
          env:
            - name: QDRANT__SERVICE__API_KEY
              valueFrom: { secretKeyRef: { name: thrice, key: qdrant-api-key } }
            - { name: QDRANT__TELEMETRY_DISABLED, value: "true" }
          ports:
            - { name: http, containerPort: 6333 }
          startupProbe:
            httpGet: { path: /readyz, port: http }
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: http }
          livenessProbe:
            httpGet: { path: /livez, port: http }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
          volumeMounts:
            - { name: data, mountPath: /qdrant/storage }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
---
apiVersion: v1
kind: Service
metadata: { name: thrice-qdrant }
spec:
  selector: { app.kubernetes.io/component: qdrant }
  ports:
    - { name: http, port: 6333 }
