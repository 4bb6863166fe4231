// Package history asks git when each of a site's files was last committed.
package history

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// A Log remembers git's answer until the checkout moves to another commit.
type Log struct {
	state string
	dates map[string]string
	err   error
}

// State changes whenever the dates may have changed. It is empty outside a repository.
func State(root string) string {
	state, _ := git(root, "rev-parse", "--is-shallow-repository", "HEAD") // Dates reports the error
	return state
}

// Dates gives the day, as 2006-01-02, of each committed file by its path from root. With an error, it gives those that are known.
func (l *Log) Dates(root string) (map[string]string, error) {
	if state := State(root); state != l.state || state == "" {
		l.state = state
		l.dates, l.err = read(root, strings.HasPrefix(state, "true"))
	}
	return l.dates, l.err
}

func read(root string, isShallow bool) (map[string]string, error) {
	// Each commit is "\x01date parents\x00\n" and then its files, each ended by \x00.
	log, err := git(root, "log", "--format=%x01%as %P", "--name-only", "--root", "--relative", "--no-renames", "--no-show-signature", "-z", "--", "*.[mM][dD]", "*.markdown")
	if err != nil {
		return nil, err
	}
	dates := map[string]string{}
	for commit := range strings.SplitSeq(log, "\x01") {
		header, files, _ := strings.Cut(commit, "\x00\n")
		date, parents, _ := strings.Cut(header, " ")
		for file := range strings.SplitSeq(files, "\x00") {
			switch {
			case file == "" || dates[file] != "":
			case isShallow && parents == "": // where the history is cut off, every file looks new
				err = errors.New(`the clone has only part of the history; run "git fetch --unshallow", or give actions/checkout "fetch-depth: 0"`)
			default:
				dates[file] = date
			}
		}
	}
	return dates, err
}

func git(root string, args ...string) (string, error) {
	command := exec.Command("git", args...)
	command.Dir = root
	out, err := command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		said, _, _ := bytes.Cut(bytes.TrimSpace(failure.Stderr), []byte("\n"))
		return "", fmt.Errorf("git says %q; commit the site, or remove last_changed", bytes.TrimPrefix(said, []byte("fatal: ")))
	} else if err != nil {
		return "", errors.New("git cannot be run; install it, or remove last_changed")
	}
	return string(out), nil
}
