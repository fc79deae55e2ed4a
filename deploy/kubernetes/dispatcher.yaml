apiVersion: apps/v1
kind: Deployment
metadata:
  name: thrice-dispatcher
  labels: { thrice/role: dispatcher }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: dispatcher }
  template:
    metadata:
      labels: { app.kubernetes.io/component: dispatcher }
    spec:
      containers:
        - name: thrice
          args: [dispatcher]
          resources:
            requests: { cpu: 50m, memory: 128Mi }
            limits: { memory: 256Mi }
