apiVersion: apps/v1
kind: Deployment
metadata:
  name: thrice-worker
  labels: { thrice/role: worker }
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/component: worker }
    spec:
      containers:
        - name: thrice
          args: [worker]
          resources:
            requests: { cpu: 500m, memory: 384Mi }
            limits: { memory: 1Gi }
---
# Needs the metric in the external metrics API. With prometheus-adapter, add the external rule
#   { seriesQuery: thrice_backlog_events, metricsQuery: max(<<.Series>>), resources: { namespaced: false } }
# Every service reports the same backlog, hence max. A worker beyond the 16th would get no stream.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: thrice-worker }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: thrice-worker }
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: External
      external:
        metric: { name: thrice_backlog_events }
        target: { type: AverageValue, averageValue: "5000" }
