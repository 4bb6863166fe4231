// Package kineto reads the NCCL and RCCL kernels of a PyTorch profile as transfers. It streams
// the JSON, checking all of it, and its memory does not grow with the events passed over.
package kineto

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"

	model "github.com/shardbook/shardbook/analyses/network"
)

const maxCategories = 32

// ErrNoEvents reports valid JSON that is not a profile.
var ErrNoEvents = errors.New(`is JSON with no "traceEvents" list, so it is not a PyTorch profile`)

// A Profile is what the file of one rank holds.
type Profile struct {
	Kernels    model.Trace
	Skipped    int      // communication kernels that lack a time or a duration
	Categories []string // the first few that its events have, sorted
}

type reader struct {
	scanner
	event      event
	kernels    model.Trace // before the rank and the clock are known
	skipped    int
	categories map[string]bool

	hasEvents   bool
	rank, clock int64
}

// Read reads a profile in UTF-8. A fault in the JSON is a diagnostic with a line but no file.
func Read(source io.Reader) (*Profile, error) {
	r := &reader{scanner: scanner{source: source, buffer: make([]byte, 0, bufferSize)}, categories: map[string]bool{}}
	r.readDocument()
	if r.peek(); r.next < len(r.buffer) {
		r.fail("more follows the end of the JSON; give each profile its own file")
	}
	if r.err != nil {
		return nil, r.err
	}
	if !r.hasEvents {
		return nil, ErrNoEvents
	}

	profile := &Profile{Skipped: r.skipped, Categories: slices.Sorted(maps.Keys(r.categories))}
	rank := strconv.FormatInt(r.rank, 10)
	for kernel := range r.kernels.All() {
		kernel.Start += r.clock
		kernel.Src, kernel.Dst = cmp.Or(kernel.Src, rank), cmp.Or(kernel.Dst, rank)
		if err := profile.Kernels.Add(kernel); err != nil {
			return nil, err
		}
	}
	return profile, nil
}

func (r *reader) readDocument() {
	for more := r.open('{'); more; more = r.more('{') {
		switch string(r.key) {
		case "traceEvents":
			r.hasEvents = r.hasEvents || r.peek() == '['
			for more := r.open('['); more; more = r.more('[') {
				r.readEvent()
			}
		case "baseTimeNanoseconds":
			r.clock = r.wholeNumber("baseTimeNanoseconds")
		case "distributedInfo":
			for more := r.open('{'); more; more = r.more('{') {
				if string(r.key) == "rank" {
					r.rank = r.wholeNumber("rank")
				} else {
					r.skip()
				}
			}
		default:
			r.skip()
		}
	}
}

// wholeNumber reads a number, with 0 for null.
func (r *reader) wholeNumber(name string) int64 {
	text := r.scalar()
	value, ok := parseDecimal(text, 0)
	if text != nil && !ok {
		r.fail("%q is not a whole number", name)
	}
	return value
}

func (r *reader) readEvent() {
	// Keys come in any order, but in practice these two come first and rule out most events.
	var complete, kernel, ruledOut, named bool
	r.event.has = [keyCount]bool{}
	for more := r.open('{'); more; more = r.more('{') {
		switch key := r.key; {
		case string(key) == "cat":
			category := r.scalar()
			r.noteCategory(category)
			kernel = len(category) == len("kernel") && bytes.EqualFold(category, []byte("kernel"))
			ruledOut = ruledOut || !kernel
		case ruledOut:
			r.skip()
		case string(key) == "ph":
			complete = string(r.scalar()) == "X"
			ruledOut = !complete
		case string(key) == "name":
			named = isCommunicationKernel(r.scalar())
		case string(key) == "ts":
			r.event.set(timestamp, r.scalar())
		case string(key) == "dur":
			r.event.set(duration, r.scalar())
		case string(key) == "args":
			r.readArguments()
		default:
			r.skip()
		}
	}
	if r.err != nil || !complete || !kernel || !named && !r.event.has[collectiveName] {
		return
	}
	if transfer, ok := r.event.transfer(); !ok {
		r.skipped++
	} else if err := r.kernels.Add(transfer); err != nil {
		r.fail("in the kernel that ends here, %v", err)
	}
}

func (r *reader) readArguments() {
	for more := r.open('{'); more; more = r.more('{') {
		if which, ok := argument(r.key); ok {
			r.event.set(which, r.scalar())
		} else {
			r.skip()
		}
	}
}

func (r *reader) noteCategory(name []byte) {
	if len(name) > 0 && len(r.categories) < maxCategories && !r.categories[string(name)] {
		r.categories[string(name)] = true
	}
}
