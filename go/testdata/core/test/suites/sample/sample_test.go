// A stand-in for a fork of Karpenter core, whose specs end as the rig's live tests need them to.
package sample_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var (
	nodeClass = flag.String("default-nodeclass", "", "")
	nodePool  = flag.String("default-nodepool", "", "")
)

func TestSample(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Sample")
}

var _ = Describe("Sample", func() {
	It("passes", func() {
		Expect(os.ReadFile(*nodeClass)).To(ContainSubstring("NodeClass"))
		Expect(os.ReadFile(*nodePool)).To(ContainSubstring("kind: NodePool"))
		Expect(os.Getenv("KUBECONFIG")).To(BeARegularFile())
	})

	It("fails", func() {
		Expect("<b>seen</b>").To(Equal("wanted"))
	})

	It("skips itself", func() {
		Skip("It has nothing to do here.")
	})

	It("waits for its gate", func() {
		gate := os.Getenv("SAMPLE_GATE")
		Expect(os.MkdirTemp(gate, "waiting")).To(BeADirectory())
		Eventually(filepath.Join(gate, "open"), 5*time.Minute).Should(BeARegularFile())
	})
})
