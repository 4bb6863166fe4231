package library

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// download asks npm for the package, so that the user's registry, proxy and credentials apply.
func (l *Library) download(timeout time.Duration) (Files, error) {
	dir, err := os.MkdirTemp("", "shardbook-npm-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	// By default npm retries for over a minute, which would delay every offline build.
	npm := exec.CommandContext(ctx, "npm", "pack", l.String(), "--ignore-scripts", "--prefer-offline",
		"--fetch-retries=1", "--fetch-retry-mintimeout=1000", "--loglevel=error", "--no-update-notifier")
	npm.Dir = dir
	npm.WaitDelay = time.Second // npm's children may outlive it and hold its output open
	output, err := npm.CombinedOutput()
	switch {
	case err == nil:
		return l.unpack(os.DirFS(dir), l.Name+"-"+l.Version+".tgz")
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("npm is not installed")
	case ctx.Err() != nil:
		return nil, fmt.Errorf("npm pack took over %s", timeout)
	}
	if reason, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n"); reason != "" {
		return nil, fmt.Errorf("npm pack failed: %s", strings.TrimSpace(reason))
	}
	return nil, fmt.Errorf("npm pack failed: %w", err)
}
