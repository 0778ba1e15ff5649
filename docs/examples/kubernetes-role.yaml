# All that Inquest needs in a cluster. It grants no write, no exec and no Secret.
apiVersion: v1
kind: ServiceAccount
metadata: {name: inquest, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: inquest-reader}
rules:
  - {apiGroups: [""], resources: [pods, events, configmaps, nodes], verbs: [list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [apps], resources: [replicasets, controllerrevisions], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: inquest-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: inquest-reader}
subjects:
  - {kind: ServiceAccount, name: inquest, namespace: default}
