apiVersion: apps/v1
kind: StatefulSet
metadata: { name: thrice-redis }
spec:
  serviceName: thrice-redis
  selector:
    matchLabels: { app.kubernetes.io/component: redis }
  template:
    metadata:
      labels: { app.kubernetes.io/component: redis }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 999, fsGroup: 999 }
      containers:
        - name: redis
          image: redis:8
          args:
            - redis-server
            - --requirepass
            - $(REDISCLI_AUTH)
            - --appendonly
            - "yes"
            - --appendfsync
            - always
            - --save
            - ""
            - --maxmemory
            - 2gb
            - --maxmemory-policy
            - noeviction
            - --set-max-intset-entries
            - "8192"
          env:
            - name: REDISCLI_AUTH
              valueFrom: { secretKeyRef: { name: thrice, key: redis-password } }
          ports:
            - { name: redis, containerPort: 6379 }
          readinessProbe:
            exec: { command: [sh, -c, "redis-cli ping | grep -q PONG"] }
          livenessProbe:
            tcpSocket: { port: redis }
          resources:
            requests: { cpu: 500m, memory: 2Gi }
            limits: { memory: 4Gi } # rewriting the append-only file forks
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
---
apiVersion: v1
kind: Service
metadata: { name: thrice-redis }
spec:
  selector: { app.kubernetes.io/component: redis }
  ports:
    - { name: redis, port: 6379 }
