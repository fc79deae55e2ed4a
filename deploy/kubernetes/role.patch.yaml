# What every role of thrice's has in common.
apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service named thrice would set THRICE_PORT to a URL
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      volumes:
        - { name: tmp, emptyDir: {} }
      containers:
        - name: thrice
          image: thrice
          env:
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: thrice, key: redis-password } }
            - { name: THRICE_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@thrice-redis:6379" }
            - { name: THRICE_QDRANT_URL, value: "http://thrice-qdrant:6333" }
            - name: THRICE_QDRANT_API_KEY
              valueFrom: { secretKeyRef: { name: thrice, key: qdrant-api-key } }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          livenessProbe:
            exec: { command: [sh, -c, "find /tmp/pulse -mmin -1 | grep -q ."] }
            initialDelaySeconds: 30
            periodSeconds: 15
            timeoutSeconds: 5
