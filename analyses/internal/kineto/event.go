package kineto

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

const (
	maxCategories = 32
	maxEvents     = 100_000_000
	// Within these nanoseconds, sums and differences of times fit an int64.
	maxTime, maxDuration = 4e18, 1e17
)

// A field is a key that we read, of an event or of its args.
type field uint8

const (
	otherField field = iota
	endOfObject
	phaseField
	categoryField
	nameField
	argsField
	// The rest are kept as text until the event ends.
	timestamp
	duration
	process
	correlation
	collectiveName
	elementsIn
	elementsOut
	dataType
	groupSize
	groupName
	groupRanks
	sourceRank
	destinationRank
	fieldCount
)

var eventFields = map[string]field{
	"ph": phaseField, "cat": categoryField, "name": nameField, "args": argsField, "ts": timestamp, "dur": duration, "pid": process,
}

var argumentFields = map[string]field{
	"correlation": correlation, "Collective name": collectiveName, "In msg nelems": elementsIn, "Out msg nelems": elementsOut,
	"dtype": dataType, "Group size": groupSize, "Process Group Name": groupName, "Process Group Ranks": groupRanks,
	"Src Rank": sourceRank, "Dst Rank": destinationRank,
}

// A category is what an event's "cat" means to us.
type category uint8

const (
	notYetRead category = iota
	otherCategory
	gpuAnnotation
	cpuOp
	runtimeCall
	gpuKernel
	gpuCopy
	gpuMemset
)

// categoryOf also accepts the capitalised names that PyTorch wrote in 2021.
func categoryOf(name []byte) category {
	switch string(name) {
	case "kernel", "Kernel", "KERNEL":
		return gpuKernel
	case "gpu_memcpy", "Memcpy":
		return gpuCopy
	case "gpu_memset", "Memset":
		return gpuMemset
	case "cpu_op", "user_annotation", "Operator":
		return cpuOp
	case "cuda_runtime", "cuda_driver", "Runtime", "xpu_runtime", "mtia_runtime", "privateuse1_runtime":
		return runtimeCall
	case "gpu_user_annotation":
		return gpuAnnotation
	}
	return otherCategory
}

// An event holds the text of the fields that we read, in room that the next event reuses.
type event struct {
	category category
	has      uint32 // a bit for each field
	text     [fieldCount][]byte
}

func (e *event) set(which field, text []byte) {
	if text != nil {
		e.has |= 1 << which
		e.text[which] = append(e.text[which][:0], text...)
	}
}

func (e *event) get(which field) []byte {
	if e.has&(1<<which) == 0 {
		return nil
	}
	return e.text[which]
}

// count reads a whole number, or gives Unknown.
func (e *event) count(which field) int64 {
	if n, ok := parseDecimal(e.get(which), 0); ok && n >= 0 {
		return n
	}
	return Unknown
}

func (e *event) times() (start, length int64, ok bool) {
	start, hasStart := parseDecimal(e.get(timestamp), 3)
	length, hasLength := parseDecimal(e.get(duration), 3)
	return start, length, hasStart && hasLength && length >= 0 && length <= maxDuration && max(start, -start) <= maxTime
}

type reader struct {
	scanner
	scope Scope
	trace *Trace
	event event
	// eventStart and argsStart lead to the ways in which those objects have begun so far.
	eventStart, argsStart joint

	hasEvents, hasPhase bool
	categories, devices map[string]bool
	kernelIDs, opIDs    map[string]int32
	steps               map[int]markedStep
	launches            []launch
	annotations         []annotation
}

var (
	stepPrefix       = []byte("ProfilerStep#")
	annotationPrefix = []byte("nccl:")
)

func (r *reader) readEvent() {
	e := &r.event
	e.category, e.has = notYetRead, 0
	// Keys come in any order, but in practice the first three rule out most events.
	complete, wanted := false, true
	for at := r.enter(&r.eventStart, eventFields); at.field != endOfObject; at = r.follow(at, eventFields) {
		switch {
		case at.field == categoryField:
			name := r.scalar()
			e.category = categoryOf(name)
			r.noteCategory(name)
		case at.field == argsField:
			r.readArguments(wanted && (e.category == notYetRead || e.category >= runtimeCall))
		case !wanted || at.field == otherField:
			r.skip()
		case at.field == phaseField:
			complete, r.hasPhase = string(r.scalar()) == "X", true
			wanted = complete
		case at.field == nameField:
			name := r.scalar()
			if wanted = r.needsEvery(e.category) || bytes.HasPrefix(name, stepPrefix) || bytes.HasPrefix(name, annotationPrefix); wanted {
				e.set(nameField, name)
			}
		default:
			e.set(at.field, r.scalar())
		}
	}
	if r.err == nil && complete && wanted {
		r.keepEvent()
	}
}

// noteCategory serves the message for a trace in which nothing is found.
func (r *reader) noteCategory(name []byte) {
	if len(r.trace.Collectives) == 0 && (r.scope == GPUOnly || r.trace.Events == nil) && len(name) > 0 && len(r.categories) < maxCategories && !r.categories[string(name)] {
		r.categories[string(name)] = true
	}
}

func (r *reader) needsEvery(c category) bool {
	return c == notYetRead || c >= runtimeCall || c == cpuOp && r.scope == Everything
}

func (r *reader) readArguments(wanted bool) {
	for at := r.enter(&r.argsStart, argumentFields); at.field != endOfObject; at = r.follow(at, argumentFields) {
		if wanted && at.field != otherField {
			r.event.set(at.field, r.scalar())
		} else {
			r.skip()
		}
	}
}

func (r *reader) keepEvent() {
	e := &r.event
	if e.category >= gpuKernel {
		r.keepGPUEvent()
		return
	}
	start, length, ok := e.times()
	if !ok {
		return
	}
	name := e.get(nameField)
	if digits, isStep := bytes.CutPrefix(name, stepPrefix); isStep {
		if number, err := strconv.ParseUint(string(digits), 10, 31); err == nil {
			r.markStep(Step{int(number), start, length}, e.category == gpuAnnotation)
			return
		}
	}
	switch {
	case e.category == runtimeCall:
		r.launches = push(r.launches, launch{e.count(correlation), start})
	case e.category != cpuOp:
		return
	case bytes.HasPrefix(name, annotationPrefix):
		r.annotations = append(r.annotations, annotation{start, start + length, operation(name[len(annotationPrefix):])})
	}
	if r.scope == Everything {
		id, known := r.opIDs[string(name)]
		if !known {
			id = int32(len(r.trace.CPUNames))
			r.opIDs[string(name)], r.trace.CPUNames = id, append(r.trace.CPUNames, validText(name))
		}
		r.trace.CPU = push(r.trace.CPU, Op{start, length, id, e.category == runtimeCall})
	}
}

func (r *reader) keepGPUEvent() {
	e, t := &r.event, r.trace
	id := r.kernelID()
	isCollective := e.category == gpuKernel && (t.Kernels[id].Class == Communicates || e.get(collectiveName) != nil)
	start, length, ok := e.times()
	if !ok || start == 0 && length == 0 { // CUPTI gives zeros for a time that it could not collect
		if t.Skipped++; isCollective {
			t.SkippedCollectives++
		}
		return
	}
	if len(t.Events) == maxEvents {
		r.fail("the trace has more than %d GPU events, which is the limit; record fewer steps", maxEvents)
	}
	kept := Event{Start: start, Duration: length, Kernel: id, correlation: e.count(correlation)}
	if isCollective {
		t.Collectives = append(t.Collectives, e.collective(kept, len(t.Events)))
	}
	t.Events = push(t.Events, kept)
	if device := e.get(process); !r.devices[string(device)] {
		r.devices[string(device)] = true
	}
}

func (r *reader) kernelID() int32 {
	e := &r.event
	name := e.get(nameField)
	e.text[nameField] = append(e.text[nameField][:len(name)], byte(e.category)) // with its category, as one key
	id, known := r.kernelIDs[string(e.text[nameField])]
	if !known {
		id = int32(len(r.trace.Kernels))
		r.kernelIDs[string(e.text[nameField])] = id
		r.trace.Kernels = append(r.trace.Kernels, newKernel(validText(name), e.category))
	}
	return id
}

// push is append that doubles a long list, where append adds a quarter and so copies it far more often.
func push[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, item)
}

func validText(text []byte) string { return strings.ToValidUTF8(string(text), "?") }
