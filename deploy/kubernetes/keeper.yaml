apiVersion: apps/v1
kind: Deployment
metadata:
  name: thrice-keeper
  labels: { thrice/role: keeper }
spec:
  replicas: 1
  strategy: { type: Recreate } # never two: it owns the archive
  selector:
    matchLabels: { app.kubernetes.io/component: keeper }
  template:
    metadata:
      labels: { app.kubernetes.io/component: keeper }
    spec:
      containers:
        - name: thrice
          args: [keeper]
          resources:
            requests: { cpu: "1", memory: 768Mi }
            limits: { memory: 2Gi }
          env:
            - { name: THRICE_KEEP_DAYS, value: "" }
            - { name: THRICE_KEEP_MB, value: "" }
          volumeMounts:
            - { name: data, mountPath: /data }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: thrice-keeper }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: thrice-keeper }
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 50Gi }
