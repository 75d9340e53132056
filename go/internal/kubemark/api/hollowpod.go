package api

// What every hollow Pod has in common, whichever controller made it.
const (
	// HollowPodLabel is the label whose value is HollowPodApp.
	HollowPodLabel = "app"
	HollowPodApp   = "hollow-node"

	// CredentialsPath is where the Pod mounts the Secret that holds KubeconfigKey.
	CredentialsPath = "/kubeconfig"
	KubeconfigKey   = "kubeconfig"
)
