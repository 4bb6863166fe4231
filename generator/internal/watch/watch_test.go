package watch

import (
	"strings"
	"syscall"
	"testing"
)

func TestTheWatchLimitFallsBackToPolling(t *testing.T) {
	root := t.TempDir()
	var told []string
	w := New(root, false, func(message string) { told = append(told, message) })
	defer w.Close()
	w.add = func(string) error { return syscall.ENOSPC }

	w.Watch([]string{root, root + "/more"})
	if len(told) != 1 || !strings.Contains(told[0], "max_user_watches") || !strings.Contains(told[0], "polling") {
		t.Errorf("told %q", told)
	}
	if paths, err := w.Wait(t.Context()); paths != nil || err != nil {
		t.Errorf("got %v, %v; want to look everywhere", paths, err)
	}
}
