package generator

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/shardbook/shardbook/generator/internal/preview"
	"github.com/shardbook/shardbook/generator/internal/site"
	"github.com/shardbook/shardbook/generator/internal/watch"
	"github.com/shardbook/shardbook/generator/internal/workspace"
)

// A Listener receives the events of a preview or a watching build.
type Listener struct {
	Rebuilt func(Summary)
	Notice  func(message string)
	// Serving gives a preview's URL once it answers, and again if base_url moves it.
	Serving func(url string)
}

// follow hands each version of the site to use, until ctx is done.
func (o Options) follow(ctx context.Context, opened workspace.Options, w *workspace.Workspace, l Listener, use func(*site.Site) Summary) {
	watcher := watch.New(opened.Root, o.Poll, l.Notice)
	defer watcher.Close()
	_ = w.Follow(ctx, watcher, func() error { // fails only when ctx is done
		start, stop := time.Now(), o.Meter.Start()
		defer stop()
		built, err := w.Site(ctx)
		if err != nil {
			return err
		}
		summary := use(built)
		summary.Elapsed = time.Since(start)
		if stop(); ctx.Err() == nil {
			l.Rebuilt(summary)
		}
		opened.Cache.Trim()
		return nil
	})
}

// Watch builds a site, and again after every change, until ctx is done.
func Watch(ctx context.Context, o Options, l Listener) error {
	opened, err := o.workspaceOptions()
	if err != nil {
		return err
	}
	w := workspace.Open(opened)
	folder, err := o.outputFolder(w.Config)
	if err != nil {
		return err
	}
	folder.Remember = true
	o.follow(ctx, opened, w, l, func(built *site.Site) Summary {
		summary, _ := o.write(ctx, built, w, folder)
		return summary
	})
	return nil
}

// Serve previews a site at host:port, drafts included, until ctx is done. It writes nothing.
func Serve(ctx context.Context, o Options, address string, l Listener) error {
	o.Drafts = true
	opened, err := o.workspaceOptions()
	if err != nil {
		return err
	}
	socket, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) || err != nil && strings.Contains(err.Error(), "Only one usage") { // the wording on Windows
		host, _, _ := net.SplitHostPort(address)
		return fmt.Errorf("%s is already in use, perhaps by another preview; stop that, or pick a free port with --addr %s", address, net.JoinHostPort(host, "0"))
	} else if err != nil {
		return fmt.Errorf("cannot listen on %s: %w", address, errors.Unwrap(err))
	}
	defer socket.Close()

	handler, bound := &preview.Server{}, *socket.Addr().(*net.TCPAddr)
	if bound.IP.IsLoopback() {
		handler.LocalName, _, _ = net.SplitHostPort(address)
	} else if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx }}
	defer server.Close()
	start := sync.OnceFunc(func() { go server.Serve(socket) }) //nolint:errcheck // it returns when closed

	w, basePath := workspace.Open(opened), ""
	w.Edited = handler.PublishEarly
	announce := l.Rebuilt
	l.Rebuilt = func(summary Summary) {
		if announce(summary); basePath != w.Config.BasePath {
			basePath = w.Config.BasePath
			l.Serving("http://" + bound.String() + basePath)
		}
	}
	o.follow(ctx, opened, w, l, func(built *site.Site) Summary {
		handler.Publish(built)
		start()
		return o.summarise(built, w.Hits)
	})
	return nil
}
