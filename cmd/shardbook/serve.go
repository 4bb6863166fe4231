package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/shardbook/shardbook/generator"
)

const pollHelp = "check for changes on a timer; use it on NFS and other file systems that do not report changes"

// windDown is how long Ctrl-C waits for running work. It is safe to interrupt that work.
const windDown = time.Second

func serveCommand() *cobra.Command {
	var o generator.Options
	var address string
	var open bool
	command := siteCommand("serve", "Preview the site with live reload, including drafts", &o, func(command *cobra.Command) error {
		_, port, err := net.SplitHostPort(address)
		if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
			return usagef("--addr must be HOST:PORT, such as 127.0.0.1:4000, not %q", address)
		}
		l := listener(command, func(w io.Writer, summary generator.Summary) error { return printSummary(w, "Built", summary) })
		l.Serving = func(url string) {
			fmt.Fprintf(command.OutOrStdout(), "Previewing at %s\n", url)
			if open {
				open = false
				go openBrowser(url, l.Notice)
			}
		}
		return untilInterrupted(command, func(ctx context.Context) error { return generator.Serve(ctx, o, address, l) })
	})
	command.Flags().StringVar(&address, "addr", "127.0.0.1:4000", "listen on `HOST:PORT`; port 0 picks a free one")
	command.Flags().BoolVar(&open, "open", false, "open the preview in a browser")
	command.Flags().BoolVar(&o.Poll, "poll", false, pollHelp)
	return command
}

func listener(command *cobra.Command, rebuilt func(io.Writer, generator.Summary) error) generator.Listener {
	return generator.Listener{
		Rebuilt: func(summary generator.Summary) { _ = rebuilt(command.ErrOrStderr(), summary) }, // the next save may fix it
		Notice:  func(message string) { fmt.Fprintln(command.ErrOrStderr(), "note: "+message) },
	}
}

func untilInterrupted(command *cobra.Command, work func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(windDown):
		return nil
	}
}

func openBrowser(url string, notice func(string)) {
	opener := exec.Command("xdg-open", url)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", url)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	}
	if err := opener.Run(); err != nil {
		notice(fmt.Sprintf("could not open a browser (%v); open the address yourself", err))
	}
}
