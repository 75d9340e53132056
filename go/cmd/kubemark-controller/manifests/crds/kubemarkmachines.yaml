apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kubemarkmachines.infrastructure.cluster.x-k8s.io
  labels:
    # Tells Cluster API which version of this kind meets its contract.
    cluster.x-k8s.io/v1beta2: v1alpha4
    cluster.x-k8s.io/v1beta1: v1alpha4
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: KubemarkMachine
    listKind: KubemarkMachineList
    plural: kubemarkmachines
    singular: kubemarkmachine
    categories: [cluster-api]
  versions:
    - name: v1alpha4
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - { name: Provider ID, type: string, jsonPath: .spec.providerID }
        - {
            name: Pod,
            type: string,
            jsonPath: '.status.conditions[?(@.type=="HollowPodCreated")].reason',
          }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: The infrastructure of one Machine, which is a hollow kubelet.
          type: object
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              properties:
                providerID:
                  description: Set by the controller to kubemark://<name>.
                  type: string
                kubemarkOptions:
                  description: The shape of the Node.
                  type: object
                  properties:
                    extendedResources:
                      description: Capacity, all of it allocatable. CPU defaults to 1 and memory to 4G.
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                        pattern: '^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$'
                    nodeLabels:
                      description: Labels to register with. NodeRestriction must allow a kubelet to set them.
                      type: object
                      additionalProperties: { type: string }
                    registerWithTaints:
                      type: array
                      items:
                        type: object
                        required: [key, effect]
                        properties:
                          key: { type: string }
                          value: { type: string }
                          effect: { type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute] }
                          timeAdded: { type: string, format: date-time }
                extraMounts:
                  description: Host paths to mount in the hollow Pod. A Pod that runs as a process has no mounts.
                  type: array
                  items:
                    type: object
                    required: [name, containerPath, hostPath]
                    properties:
                      name: { type: string }
                      containerPath: { type: string }
                      hostPath: { type: string }
                      type:
                        type: string
                        enum:
                          [
                            "",
                            DirectoryOrCreate,
                            Directory,
                            FileOrCreate,
                            File,
                            Socket,
                            CharDevice,
                            BlockDevice,
                          ]
                kubemarkHollowPodClusterSecretRef:
                  description: A Secret whose keys kubeconfig and namespace say where the hollow Pod runs. By default it runs beside the machine.
                  type: object
                  required: [name]
                  properties:
                    apiVersion: { type: string }
                    kind: { type: string }
                    namespace: { type: string }
                    name: { type: string }
            status:
              type: object
              properties:
                ready: { type: boolean }
                initialization:
                  type: object
                  properties:
                    provisioned: { type: boolean }
                conditions:
                  type: array
                  items:
                    type: object
                    required: [type, status, lastTransitionTime]
                    properties:
                      type: { type: string }
                      status: { type: string }
                      reason: { type: string }
                      message: { type: string }
                      lastTransitionTime: { type: string, format: date-time }
