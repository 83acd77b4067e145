# Three Levees that share one ledger. Edit settings.yaml and the image, then:
#   kubectl create secret generic levee --from-literal=admin-token=... --from-literal=redis-password=...
#   kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [levee.yaml, redis.yaml]
images:
  - name: levee
    newName: registry.example.com/levee
    newTag: latest
# The generated name changes with the settings, which rolls the pods one at a time.
configMapGenerator:
  - name: levee
    files: [settings.yaml]
