// Package watch tells when files may have changed.
//
// It only says which paths to check; the caller compares them with what it knew. So an extra event costs little, and
// polling just checks everything on a timer.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/shardbook/shardbook/generator/internal/disk"
)

const (
	// One save is several events a few microseconds apart.
	quiet = 4 * time.Millisecond
	// A file that is empty or missing is usually in the middle of a save, so the wait is longer.
	grace = 120 * time.Millisecond
	// A file that is written continuously is still reported this often.
	longestBatch = 500 * time.Millisecond
	pollInterval = 400 * time.Millisecond
)

// A Watcher is used by one goroutine.
type Watcher struct {
	root    string
	feed    *feed // nil when polling
	watched map[string]bool
	tell    func(message string)
	add     func(folder string) error
}

// New watches the site at root. If the system refuses a watch, now or later, it polls instead and reports that through
// tell.
func New(root string, poll bool, tell func(message string)) *Watcher {
	w := &Watcher{root: root, tell: tell}
	if !poll {
		w.restart()
	}
	return w
}

// restart drops every watch. A watch follows its folder through a move but keeps the old name, and
// after several moves no list of ours can say which is which, so all are made again.
func (w *Watcher) restart() {
	w.Close()
	var err error
	if w.feed, err = newFeed(); err != nil {
		w.fallBack(err)
		return
	}
	w.watched, w.add = map[string]bool{}, w.feed.system.Add
}

// Close releases the system's watches.
func (w *Watcher) Close() {
	if w.feed != nil {
		_ = w.feed.system.Close() // nothing can be done about it
		w.feed = nil
	}
}

func (w *Watcher) fallBack(cause error) {
	w.Close()
	reason := "files cannot be watched (" + cause.Error() + ")"
	if errors.Is(cause, syscall.ENOSPC) || errors.Is(cause, syscall.EMFILE) {
		reason = "the system's limit on watched files is reached (on Linux, raise fs.inotify.max_user_watches or max_user_instances)"
	}
	w.tell(reason + "; polling for changes instead")
}

// Watch adds folders, and lists those that are new: earlier changes in them caused no event.
func (w *Watcher) Watch(folders []string) (added []string) {
	for _, folder := range folders {
		added = w.watch(folder, added)
	}
	return added
}

// watch adds a folder after its parents in the site, because they report when it moves.
func (w *Watcher) watch(folder string, added []string) []string {
	if w.watched[folder] {
		return added
	}
	parent := filepath.Dir(folder)
	if parent != folder && disk.Within(parent, w.root) {
		added = w.watch(parent, added)
	}
	if w.feed == nil {
		return added
	}
	switch err := w.add(folder); {
	case err == nil:
		w.watched[folder], added = true, append(added, folder)
	case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.ENOTDIR):
		w.fallBack(err)
	case parent != folder: // which reports when the folder is created
		added = w.watch(parent, added)
	}
	return added
}

// A batch is the events of one save.
type batch struct {
	created map[string]bool // every path, and whether it began by being created
	moved   bool            // whether a watched folder has moved or gone, or events were lost
}

// Wait blocks until something may have changed, and gives the paths to look at, or nil for all.
func (w *Watcher) Wait(ctx context.Context) ([]string, error) {
	if w.feed == nil {
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
		}
		return nil, ctx.Err()
	}
	b := w.gather(ctx)
	if b.moved {
		w.restart()
		return nil, ctx.Err()
	}
	return slices.Collect(maps.Keys(b.created)), ctx.Err()
}

func (w *Watcher) gather(ctx context.Context) batch {
	b := batch{created: map[string]bool{}}
	var settled, overdue <-chan time.Time
	for graced := false; ; {
		select {
		case <-ctx.Done():
			return b
		case cause := <-w.feed.lost:
			if !errors.Is(cause, syscall.EINVAL) { // which only says that a moved folder has gone
				w.tell(fmt.Sprintf("some changes were not reported (%v); checking every file again", cause))
			}
			return batch{moved: true}
		case event := <-w.feed.events:
			if !w.note(event, &b) {
				continue
			}
			if settled, graced = time.After(quiet), false; overdue == nil {
				overdue = time.After(longestBatch)
			}
		case <-settled:
			if graced || !midSave(b.created) {
				return b
			}
			settled, graced = time.After(grace), true
		case <-overdue:
			return b
		}
	}
}

// note adds an event to a batch, unless it cannot matter.
func (w *Watcher) note(event fsnotify.Event, b *batch) bool {
	if disk.IsLitter(filepath.Base(event.Name)) && !w.watched[event.Name] {
		return false
	}
	if event.Op == fsnotify.Chmod { // which matters only if it opens a folder that could not be read
		if info, err := os.Stat(event.Name); err != nil || !info.IsDir() || w.watched[event.Name] {
			return false
		}
	}
	b.moved = b.moved || w.watched[event.Name] && !event.Has(fsnotify.Write)
	if _, seen := b.created[event.Name]; !seen {
		b.created[event.Name] = event.Has(fsnotify.Create)
	}
	return true
}

func midSave(created map[string]bool) bool {
	for path, isNew := range created {
		if info, err := os.Stat(path); err != nil && !isNew || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
			return true
		}
	}
	return false
}
