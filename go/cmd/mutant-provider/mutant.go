package main

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/operator"
)

type (
	claim        = karpv1.NodeClaim
	instanceType = cloudprovider.InstanceType
)

// mutant replaces parts of the sound provider. A part that is nil stays as it is.
type mutant struct {
	operator.ReferenceHooks
	cloudprovider.CloudProvider
	name, fault string

	create func(context.Context, *mutant, *claim) (*claim, error)
	delete func(context.Context, *mutant, *claim) error
	// offer changes an instance type, or returns false to withhold it.
	offer func(*instanceType) bool
	// beforeList runs whenever core lists the instances, as it does when it starts and then every two minutes.
	beforeList           func(context.Context, *mutant)
	listsNothing         bool
	isDrifted            func(*claim) bool
	management, workload interceptor.Funcs

	machines client.Client
}

// The interceptor wants a client that can watch, which the provider never asks of it.
type unwatched struct{ client.Client }

func (unwatched) Watch(context.Context, client.ObjectList, ...client.ListOption) (watch.Interface, error) {
	return nil, errors.ErrUnsupported
}

// uncached sends a client's reads to the API server.
type uncached struct {
	client.Client
	live client.Reader
}

func (u uncached) Get(ctx context.Context, key client.ObjectKey, o client.Object, opts ...client.GetOption) error {
	return u.live.Get(ctx, key, o, opts...)
}

func (u uncached) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	return u.live.List(ctx, list, opts...)
}

func (m *mutant) Management(c fleet.Cluster) fleet.Cluster {
	m.machines = c.Client
	return fleet.Cluster{
		Client: interceptor.NewClient(unwatched{c.Client}, m.management),
		Live:   interceptor.NewClient(unwatched{uncached{c.Client, c.Live}}, m.management),
	}
}

func (m *mutant) Workload(c client.Client) client.Client {
	return interceptor.NewClient(unwatched{Client: c}, m.workload)
}

func (m *mutant) Provider(sound cloudprovider.CloudProvider) cloudprovider.CloudProvider {
	m.CloudProvider = sound
	return m
}

func (m *mutant) Create(ctx context.Context, c *claim) (*claim, error) {
	if m.create == nil {
		return m.CloudProvider.Create(ctx, c)
	}
	return m.create(ctx, m, c)
}

func (m *mutant) Delete(ctx context.Context, c *claim) error {
	if m.delete == nil {
		return m.CloudProvider.Delete(ctx, c)
	}
	return m.delete(ctx, m, c)
}

func (m *mutant) List(ctx context.Context) ([]*claim, error) {
	if m.beforeList != nil {
		m.beforeList(ctx, m)
	}
	if m.listsNothing {
		return nil, nil
	}
	return m.CloudProvider.List(ctx)
}

func (m *mutant) IsDrifted(_ context.Context, c *claim) (cloudprovider.DriftReason, error) {
	if m.isDrifted != nil && m.isDrifted(c) {
		return "Planted", nil
	}
	return "", nil
}

func (m *mutant) GetInstanceTypes(ctx context.Context, pool *karpv1.NodePool) ([]*instanceType, error) {
	all, err := m.CloudProvider.GetInstanceTypes(ctx, pool)
	var offered []*instanceType
	for _, t := range all {
		if m.offer == nil || m.offer(t) {
			offered = append(offered, t)
		}
	}
	return offered, err
}
