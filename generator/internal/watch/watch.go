// Package watch tells when files may have changed.
//
// It only ever says where to look; the caller compares what is there with what it knew. So an
// event too many costs little, and polling is just "look everywhere" on a timer.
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
	// A file that is empty or gone is usually halfway through a save, so it gets longer.
	grace = 120 * time.Millisecond
	// A file that is written without pause still shows up this often.
	longestBatch = 500 * time.Millisecond
	pollInterval = 400 * time.Millisecond
)

// A Watcher is used by one goroutine.
type Watcher struct {
	root    string
	events  *fsnotify.Watcher // nil when polling
	watched map[string]bool
	tell    func(message string)
	add     func(folder string) error
}

// New watches the site at root. If the system refuses, then or later, it polls and says so through tell.
func New(root string, poll bool, tell func(message string)) *Watcher {
	w := &Watcher{root: root, watched: map[string]bool{}, tell: tell}
	if !poll {
		var err error
		if w.events, err = fsnotify.NewBufferedWatcher(1024); err != nil {
			w.fallBack(err)
		} else {
			w.add = w.events.Add
		}
	}
	return w
}

// Close releases the system's watches.
func (w *Watcher) Close() {
	if w.events != nil {
		_ = w.events.Close() // nothing can be done about it
		w.events = nil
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

// Watch adds folders, and lists those that are new: what happened in them so far made no event.
func (w *Watcher) Watch(folders []string) (added []string) {
	for _, folder := range folders {
		// A folder that is missing, or that moves with one above it, is heard of through those above.
		for found := false; w.events != nil && !w.watched[folder] && (!found || disk.Within(folder, w.root)); folder = filepath.Dir(folder) {
			switch err := w.add(folder); {
			case err == nil:
				found, w.watched[folder], added = true, true, append(added, folder)
			case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.ENOTDIR):
				w.fallBack(err)
			}
			if folder == filepath.Dir(folder) {
				break
			}
		}
	}
	return added
}

// forget drops the watches at and under a path. After a move they would live on under the old name.
func (w *Watcher) forget(path string) {
	if !w.watched[path] {
		return
	}
	for folder := range w.watched {
		if disk.Within(folder, path) {
			_ = w.events.Remove(folder) // the system may have dropped it already
			delete(w.watched, folder)
		}
	}
}

// Wait blocks until something may have changed, and gives the paths to look at, or nil for all.
func (w *Watcher) Wait(ctx context.Context) ([]string, error) {
	if w.events == nil {
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
		}
		return nil, ctx.Err()
	}
	created := map[string]bool{} // every path of the batch, and whether it began by being created
	var settled, overdue <-chan time.Time
	for graced := false; ; {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case lost := <-w.events.Errors:
			w.tell(fmt.Sprintf("some changes went unreported (%v); looking at every file again", lost))
			for folder := range w.watched { // some may have moved
				w.forget(folder)
			}
			return nil, nil
		case event := <-w.events.Events:
			if !w.note(event, created) {
				continue
			}
			if settled, graced = time.After(quiet), false; overdue == nil {
				overdue = time.After(longestBatch)
			}
		case <-settled:
			if graced || !midSave(created) {
				return slices.Collect(maps.Keys(created)), nil
			}
			settled, graced = time.After(grace), true
		case <-overdue:
			return slices.Collect(maps.Keys(created)), nil
		}
	}
}

// note adds an event to a batch, unless it cannot matter.
func (w *Watcher) note(event fsnotify.Event, created map[string]bool) bool {
	if event.Op == fsnotify.Chmod || disk.IsLitter(filepath.Base(event.Name)) {
		return false
	}
	if !event.Has(fsnotify.Write) {
		w.forget(event.Name)
	}
	if _, seen := created[event.Name]; !seen {
		created[event.Name] = event.Has(fsnotify.Create)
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
