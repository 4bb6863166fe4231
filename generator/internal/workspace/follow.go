package workspace

import (
	"context"

	"github.com/shardbook/shardbook/generator/internal/watch"
)

// Follow calls rebuild once, and again after every change, until ctx is done or rebuild fails.
// It is for rebuild to ask for the Site.
func (w *Workspace) Follow(ctx context.Context, watcher *watch.Watcher, rebuild func() error) error {
	for changed := true; ; {
		// Watch first and look second, so that nothing falls between the two.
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
