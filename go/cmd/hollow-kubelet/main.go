// Command hollow-kubelet runs the real kubelet on fakes: a Node that joins a
// cluster and reports its pods as running, with nothing behind them.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/pflag"

	"karpenter-capi-rig/internal/hollow"
)

func main() {
	// Hundreds of these share a host, and none has work for a second core.
	runtime.GOMAXPROCS(1)

	opts, err := parseFlags(os.Args[1:])
	if errors.Is(err, pflag.ErrHelp) {
		return
	}
	if err != nil {
		exit(2, err)
	}
	if err := run(opts); err != nil {
		exit(1, err)
	}
}

func run(opts options) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	if opts.exitWithStdin {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			stop()
		}()
	}

	if opts.node.RootDir == "" {
		dir, err := os.MkdirTemp("", "hollow-kubelet-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		opts.node.RootDir = dir
	}
	if err := hollow.Start(opts.node); err != nil {
		return err
	}
	// The host sets GOGC high to spare the start-up its collections. From here on, memory matters more.
	debug.SetGCPercent(100)
	<-ctx.Done()
	return nil
}

func exit(status int, err error) {
	fmt.Fprintln(os.Stderr, "hollow-kubelet:", err)
	os.Exit(status)
}
