# First make the secret; its values are letters and digits:
#   kubectl create secret generic thrice --from-literal=redis-password=... --from-literal=qdrant-api-key=...
# With a managed Redis or Qdrant, drop its file and change its URL below.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [redis.yaml, qdrant.yaml, dispatcher.yaml, worker.yaml, keeper.yaml, service.yaml]
images:
  - { name: thrice, newName: thrice, newTag: 0.1.0 } # newName: where you pushed it
labels:
  - pairs: { app.kubernetes.io/name: thrice }
    includeSelectors: true
patches:
  - path: role.patch.yaml
    target: { labelSelector: thrice/role }
