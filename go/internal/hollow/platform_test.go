package hollow

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
)

func TestPlatformDefaultsToLinuxOnTheHostsArchitecture(t *testing.T) {
	require.Equal(t, platform{"linux", runtime.GOARCH}, platformOf(nil))
}

func TestListerShowsTheHostsPlatformWithoutChangingItsCache(t *testing.T) {
	cached := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n1", Labels: map[string]string{corev1.LabelArchStable: "s390x", "a": "b"}}}
	store := cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil)
	require.NoError(t, store.Add(cached))

	seen, err := disguisingLister{corelisters.NewNodeLister(store), showHostPlatform}.Get("n1")
	require.NoError(t, err)
	require.Equal(t, runtime.GOARCH, seen.Labels[corev1.LabelArchStable])
	require.Equal(t, "b", seen.Labels["a"])
	require.Equal(t, "s390x", cached.Labels[corev1.LabelArchStable])
}
