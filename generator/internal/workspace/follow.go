package workspace

import (
	"context"

	"github.com/shardbook/shardbook/generator/internal/watch"
)

// Follow calls rebuild once, and again after every change, until ctx is done or rebuild fails. The rebuild function
// must ask for the Site itself.
func (w *Workspace) Follow(ctx context.Context, watcher *watch.Watcher, rebuild func() error) error {
	for changed := true; ; {
		// Start watching before scanning, so that no change is missed.
		if added := watcher.Watch(w.folders()); added != nil {
			changed = w.Notice(added) || changed
			continue
		}
		if changed || len(w.pending) > 0 {
			if err := rebuild(); err != nil {
				return err
			}
			changed = false
			continue
		}
		paths, err := watcher.Wait(ctx)
		if err != nil {
			return err
		}
		changed = w.Notice(paths)
	}
}
