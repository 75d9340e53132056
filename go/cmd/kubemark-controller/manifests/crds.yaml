# Written by hand. controller-gen takes the schemas of Taint, ObjectReference, Quantity and Condition
# from their own packages, which would drop checks such as the enum of taint effects.
# One document, so that the four kinds share their schemas through anchors.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: kubemarkmachines.infrastructure.cluster.x-k8s.io
      labels: &contract # Tells Cluster API which version of this kind meets its contract.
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
                spec: &machineSpec
                  type: object
                  properties:
                    providerID:
                      description: Set by the controller. The default is kubemark://<name>.
                      type: string
                    kubemarkOptions: &options
                      description: The shape of the Node.
                      type: object
                      properties:
                        extendedResources:
                          description: Capacity. CPU defaults to 1 and memory to 4G.
                          type: object
                          additionalProperties: &amount
                            x-kubernetes-int-or-string: true
                            pattern: '^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$'
                        kubeReserved:
                          description: The part of the capacity that is not allocatable.
                          type: object
                          additionalProperties: *amount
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
                              effect:
                                { type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute] }
                              timeAdded: { type: string, format: date-time }
                    extraMounts: &mounts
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
                    kubemarkHollowPodClusterSecretRef: &podCluster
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
                    failureReason: { type: string }
                    failureMessage: { type: string }
                    initialization: &initialization
                      type: object
                      properties:
                        provisioned: { type: boolean }
                    conditions: &conditions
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

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: kubemarkmachinetemplates.infrastructure.cluster.x-k8s.io
      labels: *contract
    spec:
      group: infrastructure.cluster.x-k8s.io
      scope: Namespaced
      names:
        kind: KubemarkMachineTemplate
        listKind: KubemarkMachineTemplateList
        plural: kubemarkmachinetemplates
        singular: kubemarkmachinetemplate
        categories: [cluster-api]
      versions:
        - name: v1alpha4
          served: true
          storage: true
          subresources:
            status: {}
          additionalPrinterColumns:
            - { name: CPU, type: string, jsonPath: .status.capacity.cpu }
            - { name: Memory, type: string, jsonPath: .status.capacity.memory }
            - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
          schema:
            openAPIV3Schema:
              description: What a MachineSet copies to make a KubemarkMachine.
              type: object
              properties:
                apiVersion: { type: string }
                kind: { type: string }
                metadata: { type: object }
                spec:
                  type: object
                  required: [template]
                  properties:
                    template:
                      type: object
                      required: [spec]
                      properties:
                        spec: *machineSpec
                status:
                  type: object
                  properties:
                    capacity:
                      description: What an autoscaler would get by scaling from zero.
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: kubemarkmachinepools.infrastructure.cluster.x-k8s.io
      labels: *contract
    spec:
      group: infrastructure.cluster.x-k8s.io
      scope: Namespaced
      names:
        kind: KubemarkMachinePool
        listKind: KubemarkMachinePoolList
        plural: kubemarkmachinepools
        singular: kubemarkmachinepool
        categories: [cluster-api]
      versions:
        - name: v1alpha4
          served: true
          storage: true
          subresources:
            status: {}
          additionalPrinterColumns:
            - { name: Priority, type: string, jsonPath: .spec.priority }
            - { name: Replicas, type: integer, jsonPath: .status.replicas }
            - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
          schema:
            openAPIV3Schema:
              description: The infrastructure of a MachinePool. Its machines are replaced when it changes.
              type: object
              properties:
                apiVersion: { type: string }
                kind: { type: string }
                metadata: { type: object }
                spec: &poolSpec
                  type: object
                  x-kubernetes-validations:
                    - rule: "!has(self.maxPrice) || self.priority == 'Spot'"
                      message: maxPrice is for a spot pool. Set priority to Spot, or remove it.
                    - rule: "!has(self.minSize) || !has(self.maxSize) || self.minSize <= self.maxSize"
                      message: minSize is above maxSize. Lower it, or raise maxSize.
                  properties:
                    kubemarkOptions: *options
                    extraMounts: *mounts
                    kubemarkHollowPodClusterSecretRef: *podCluster
                    priority:
                      description: A Spot pool's Nodes have the label karpenter.sh/capacity-type=spot.
                      type: string
                      enum: [Regular, Spot]
                      default: Regular
                    maxPrice:
                      description: The pool has no machines while its annotation cluster.x-k8s.io/machine-current-price is higher.
                      type: string
                      pattern: '^[0-9]{1,6}(\.[0-9]{1,6})?$'
                    minSize: { type: integer, format: int32, minimum: 0 }
                    maxSize: { type: integer, format: int32, minimum: 0 }
                    providerIDList:
                      description: Set by the controller.
                      type: array
                      items: { type: string }
                status:
                  type: object
                  properties:
                    ready: { type: boolean }
                    initialization: *initialization
                    replicas: { type: integer, format: int32, default: 0 }
                    infrastructureMachineKind: { type: string }
                    conditions: *conditions

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: kubemarkmachinepooltemplates.infrastructure.cluster.x-k8s.io
      labels: *contract
    spec:
      group: infrastructure.cluster.x-k8s.io
      scope: Namespaced
      names:
        kind: KubemarkMachinePoolTemplate
        listKind: KubemarkMachinePoolTemplateList
        plural: kubemarkmachinepooltemplates
        singular: kubemarkmachinepooltemplate
        categories: [cluster-api]
      versions:
        - name: v1alpha4
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              description: What a ClusterClass copies to make a KubemarkMachinePool.
              type: object
              properties:
                apiVersion: { type: string }
                kind: { type: string }
                metadata: { type: object }
                spec:
                  type: object
                  required: [template]
                  properties:
                    template:
                      type: object
                      required: [spec]
                      properties:
                        spec: *poolSpec
