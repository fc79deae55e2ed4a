apiVersion: apps/v1
kind: Deployment
metadata:
  name: thrice-service
  labels: { thrice/role: service }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: service }
  template:
    metadata:
      labels: { app.kubernetes.io/component: service }
    spec:
      containers:
        - name: thrice
          args: [serve]
          resources:
            requests: { cpu: 250m, memory: 384Mi }
            limits: { memory: 1Gi }
          env:
            - { name: THRICE_HOST, value: 0.0.0.0 }
            - { name: THRICE_PORT, value: "7333" }
          ports:
            - { name: http, containerPort: 7333 }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            preStop: # until the Service has stopped sending requests here
              exec: { command: [sleep, "5"] }
---
# It speaks plain HTTP. Give it an Ingress with TLS.
apiVersion: v1
kind: Service
metadata: { name: thrice }
spec:
  selector: { app.kubernetes.io/component: service }
  ports:
    - { name: http, port: 7333, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: thrice-service }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/component: service }
