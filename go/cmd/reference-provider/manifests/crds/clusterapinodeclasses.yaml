# Written by hand. controller-gen takes the schemas of LabelSelector and Condition from their own
# packages, which would drop the enum of selector operators.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterapinodeclasses.karpenter.cluster.x-k8s.io
spec:
  group: karpenter.cluster.x-k8s.io
  scope: Cluster
  names:
    kind: ClusterAPINodeClass
    listKind: ClusterAPINodeClassList
    plural: clusterapinodeclasses
    singular: clusterapinodeclass
    categories: [karpenter]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: Says which MachineDeployments a NodePool may draw on.
          type: object
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              properties:
                scalableResourceSelector:
                  description: >-
                    Narrows the MachineDeployments that carry the label
                    node.cluster.x-k8s.io/karpenter-member. It never adds others.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties: { type: string }
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: { type: string }
                          operator: { type: string, enum: [In, NotIn, Exists, DoesNotExist] }
                          values:
                            type: array
                            items: { type: string }
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: { type: string }
                      status: { type: string, enum: ["True", "False", "Unknown"] }
                      reason: { type: string }
                      message: { type: string }
                      observedGeneration: { type: integer, format: int64 }
                      lastTransitionTime: { type: string, format: date-time }
