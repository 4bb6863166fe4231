package watch

import "github.com/fsnotify/fsnotify"

// backlog is how many events may wait during a rebuild. If there are more, all files are checked again.
const backlog = 16 << 10

// A feed takes fsnotify's events and errors on goroutines that do nothing else, and never block.
// fsnotify may hold its lock while it sends, so a goroutine that both receives and calls it can deadlock.
type feed struct {
	system *fsnotify.Watcher
	events chan fsnotify.Event
	lost   chan error // the first reason to think that events are missing
}

func newFeed() (*feed, error) {
	system, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	f := &feed{system: system, events: make(chan fsnotify.Event, backlog), lost: make(chan error, 1)}
	go func() {
		for event := range system.Events {
			select {
			case f.events <- event:
			default:
				f.lose(fsnotify.ErrEventOverflow)
			}
		}
	}()
	go func() {
		for err := range system.Errors {
			f.lose(err)
		}
	}()
	return f, nil
}

func (f *feed) lose(cause error) {
	select {
	case f.lost <- cause:
	default:
	}
}
