package host

import (
	"bytes"
	"io"
	"os"
	"strings"
	"syscall"
)

// exit is how a kubelet ended.
type exit struct {
	code     int32
	lastLine string
}

// exitCode reports a signal as 128 plus its number, as a container runtime does.
func exitCode(state *os.ProcessState) int32 {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int32(status.Signal())
	}
	return int32(state.ExitCode())
}

// lastLine returns at most a kilobyte from the end of a log, or why it cannot.
func lastLine(path string) string {
	const limit = 1024
	file, err := os.Open(path)
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	// Seeking fails on a shorter file, which is then read whole.
	_, _ = file.Seek(-limit, io.SeekEnd)
	tail, err := io.ReadAll(file)
	if err != nil {
		return err.Error()
	}
	tail = bytes.TrimSpace(tail)
	return strings.ToValidUTF8(string(tail[bytes.LastIndexByte(tail, '\n')+1:]), "")
}
