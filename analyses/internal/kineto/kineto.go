// Package kineto reads the traces of PyTorch's profiler, for the engines network and profile.
// It streams the JSON and checks all of it. It never keeps Python frames or the arguments of
// CPU ops, which is where most of a trace's size and all of its stack traces are.
package kineto

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/shardbook/shardbook/analyses/textfile"
)

// ErrNoEvents reports valid JSON that is not a profile.
var ErrNoEvents = errors.New(`is JSON with no "traceEvents" list, so it is not a PyTorch profile`)

// ErrTextBefore is for a file that has "traceEvents" but no Source.
var ErrTextBefore = errors.New("looks like a PyTorch profile, but other text stands before its opening brace; remove that")

// Scope says how much of a trace to keep.
type Scope int

// The scopes.
const (
	GPUOnly Scope = iota // all but CPU and CPUNames
	Everything
)

// Unknown is a rank, a step or a size that the trace does not give.
const Unknown = -1

// A Trace is what the file of one rank holds. Times are nanoseconds after Clock.
type Trace struct {
	Rank, WorldSize int // or Unknown
	Clock           int64
	Device, Host    string // the GPU's model and the host's name, or ""
	Devices         int    // how many GPUs have events

	Collectives []Collective // in the order of the file
	Steps       []Step       // by start

	Kernels  []Kernel // the distinct names of Events
	Events   []Event  // in the order of the file
	CPU      []Op
	CPUNames []string

	// GPU events that lack a time or a duration, and those of them that are collectives.
	Skipped, SkippedCollectives int
	Categories                  []string // of its events, sorted; complete only up to the first collective

	namesCollectives bool // in kernels' arguments or in annotations
}

// An Event is a kernel, a copy or a memset on the GPU.
type Event struct {
	Start, Duration int64
	Kernel          int32 // index into Trace.Kernels
	// Step indexes Trace.Steps by the time of the launch, or of the start if the trace has no
	// launches at all. It is Unknown outside every step, and where the launch is missing.
	Step        int32
	correlation int64
}

// An Op is a PyTorch operator, an annotation or a call of the GPU's runtime, on the CPU.
type Op struct {
	Start, Duration int64
	Name            int32 // index into Trace.CPUNames
	IsCall          bool  // of the runtime
}

// A Step is one ProfilerStep#N.
type Step struct {
	Number          int
	Start, Duration int64
}

// Source gives the text of a file that begins like JSON, as UTF-8, or else nil.
// Head is what has been read of the file.
func Source(head []byte, rest io.Reader) io.Reader {
	text := bytes.TrimSpace(textfile.Decode(head))
	items, isList := bytes.CutPrefix(text, []byte("["))
	if items = bytes.TrimSpace(items); !bytes.HasPrefix(items, []byte("{")) && (!isList || !bytes.HasPrefix(items, []byte("]"))) {
		return nil
	}
	source := io.MultiReader(bytes.NewReader(head), rest)
	if !bytes.HasPrefix(bytes.TrimSpace(head), text[:min(len(text), 2)]) {
		return textfile.NewReader(source) // a byte order mark, or UTF-16
	}
	return source
}

// Read reads a trace in UTF-8. A fault in the JSON is a diagnostic with a line but no file.
func Read(source io.Reader, scope Scope) (*Trace, error) {
	r := &reader{
		scanner: scanner{source: source, buffer: make([]byte, 0, bufferSize)},
		scope:   scope, trace: &Trace{Rank: Unknown, WorldSize: Unknown},
		categories: map[string]bool{}, devices: map[string]bool{}, kernelIDs: map[string]int32{}, opIDs: map[string]int32{},
		steps: map[int]markedStep{},
	}
	if r.peek() == '[' { // the older form of Chrome's format
		r.readEvents()
		r.hasEvents = r.hasPhase
	} else {
		r.readDocument()
	}
	if r.peek(); r.next < len(r.buffer) {
		r.fail("more follows the end of the JSON; give each profile its own file")
	}
	if r.err != nil {
		return nil, r.err
	}
	if !r.hasEvents {
		return nil, ErrNoEvents
	}
	r.trace.Categories, r.trace.Devices = slices.Sorted(maps.Keys(r.categories)), len(r.devices)
	r.link()
	return r.trace, nil
}

func (r *reader) readDocument() {
	for more := r.open('{'); more; more = r.more('{') {
		switch string(r.key) {
		case "traceEvents":
			r.hasEvents = r.hasEvents || r.peek() == '['
			r.readEvents()
		case "baseTimeNanoseconds":
			r.trace.Clock = r.wholeNumber("baseTimeNanoseconds", 0)
		case "distributedInfo":
			r.readRank()
		case "deviceProperties", "computeProperties": // the latter in 2021
			for more := r.open('['); more; more = r.more('[') {
				r.readDevice()
			}
		case "host_name":
			r.trace.Host = string(r.scalar())
		default:
			r.skip()
		}
	}
}

func (r *reader) readEvents() {
	for more := r.open('['); more; more = r.more('[') {
		r.readEvent()
	}
}

func (r *reader) readRank() {
	const mostRanks = 1 << 30
	for more := r.open('{'); more; more = r.more('{') {
		switch string(r.key) {
		case "rank":
			r.trace.Rank = int(max(Unknown, min(r.wholeNumber("rank", Unknown), mostRanks)))
		case "world_size":
			size, _ := parseDecimal(r.scalar(), 0)
			r.trace.WorldSize = int(max(Unknown, min(size, mostRanks)))
		default:
			r.skip()
		}
	}
}

// readDevice keeps the first name: the GPUs of one host are alike.
func (r *reader) readDevice() {
	for more := r.open('{'); more; more = r.more('{') {
		if string(r.key) == "name" && r.trace.Device == "" {
			r.trace.Device = string(r.scalar())
		} else {
			r.skip()
		}
	}
}

func (r *reader) wholeNumber(name string, ifNull int64) int64 {
	text := r.scalar()
	if text == nil {
		return ifNull
	}
	value, ok := parseDecimal(text, 0)
	if !ok {
		r.fail("%q is not a whole number", name)
	}
	return value
}
