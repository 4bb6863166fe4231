// Package progress shows the progress of long work on a terminal. It is not for outside use.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	patience = time.Second // quicker work shows nothing
	refresh  = 100 * time.Millisecond
	wipeLine = "\r\x1b[K"
)

// A Meter keeps one line of a terminal up to date. A nil Meter, as for a pipe, shows nothing.
type Meter struct {
	terminal    io.Writer
	phase, task atomic.Value
	done, total atomic.Int64
}

// New returns a Meter that draws on a terminal.
func New(terminal io.Writer) *Meter { return &Meter{terminal: terminal} }

// Phase names the work now under way, and how many steps it has; 0 if that is unknown.
func (m *Meter) Phase(name string, total int) {
	if m != nil {
		m.phase.Store(name)
		m.task.Store("")
		m.done.Store(0)
		m.total.Store(int64(total))
	}
}

// Step counts one step of the phase as done.
func (m *Meter) Step() {
	if m != nil {
		m.done.Add(1)
	}
}

// Task shows the progress of one long step, such as a sweep.
func (m *Meter) Task(name string, done, total int) {
	if m == nil {
		return
	}
	if done+1 >= total {
		m.task.Store("")
	} else {
		m.task.Store(fmt.Sprintf(" (%s %d/%d)", strings.ToLower(name), done, total))
	}
}

// Start shows progress until stop is called, which wipes the line.
func (m *Meter) Start() (stop func()) {
	if m == nil {
		return func() {}
	}
	m.Phase("reading", 0)
	start, stopped := time.Now(), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for wait := patience; ; wait = refresh {
			select {
			case <-time.After(wait):
				m.draw(time.Since(start))
			case <-stopped:
				if wait == refresh {
					fmt.Fprint(m.terminal, wipeLine)
				}
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stopped)
		drawing.Wait()
	})
}

func (m *Meter) draw(elapsed time.Duration) {
	count := ""
	if total := m.total.Load(); total > 0 {
		count = fmt.Sprintf(" %d/%d", m.done.Load(), total)
	}
	fmt.Fprintf(m.terminal, "%s%s%s%s, %.1f s", wipeLine, m.phase.Load(), count, m.task.Load(), elapsed.Seconds())
}
