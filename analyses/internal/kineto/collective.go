package kineto

import (
	"bytes"
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/straggler"
)

// A Collective is a kernel that communicates, or that has a "Collective name".
type Collective struct {
	Event
	Index int // into Trace.Events
	// Op is from its "Collective name", such as "allreduce", or "unknown". LikelyOp falls back
	// on the annotation around its launch, and then on the kernel's name, which is often wrong:
	// old all-reduces run as SendRecv.
	Op, LikelyOp      string
	Bytes             int64 // or Unknown
	Group, GroupRanks string
	GroupSize         int
	Src, Dst          int64 // of a receive and of a send, or Unknown
}

const unknownOp = "unknown"

func (e *event) collective(kernel Event, index int) Collective {
	c := Collective{
		Event: kernel, Index: index, Op: operation(e.get(collectiveName)), Bytes: Unknown,
		Group: validText(e.get(groupName)), GroupRanks: string(e.get(groupRanks)), GroupSize: int(max(0, min(e.count(groupSize), math.MaxInt32))),
		Src: e.count(sourceRank), Dst: e.count(destinationRank),
	}
	elements, width := max(e.count(elementsIn), e.count(elementsOut)), elementWidth(e.get(dataType))
	if elements >= 0 && width > 0 && elements <= math.MaxInt64/width {
		c.Bytes = elements * width
	}
	return c
}

// Meetings lists the collectives that no rank can finish before all have started, for the
// straggler test. The root of a broadcast, and a sender, wait for nobody and would look late.
// So a SendRecv kernel counts only if the trace says that it runs a collective.
func (t *Trace) Meetings() []straggler.Call {
	var calls []straggler.Call
	series := map[[4]string]string{}
	computing := t.computing()
	for _, c := range t.Collectives {
		switch c.LikelyOp {
		case "allreduce", "allgather", "reducescatter", "alltoall", "barrier":
		case unknownOp: // in a trace that names its collectives, these are a pipeline's
			if t.namesCollectives {
				continue
			}
		default:
			continue
		}
		if t.Kernels[c.Kernel].Class != Communicates {
			continue
		}
		key := [4]string{c.LikelyOp, c.Group, c.GroupRanks}
		if c.Group == "" { // DeepEP's kernels, or custom all-reduces beside NCCL's
			key[3], _, _ = strings.Cut(t.Kernels[c.Kernel].Name, "<")
		}
		if series[key] == "" {
			series[key] = strings.Join(key[:], "\x00")
		}
		call := straggler.Call{Series: series[key], InNamedGroup: c.Group != "", Step: straggler.NoStep, Start: c.Start, Duration: c.Duration}
		call.Hidden = computing.Within(Stretch{c.Start, c.Start + c.Duration})
		if c.Step != Unknown {
			call.Step = t.Steps[c.Step].Number
		}
		calls = append(calls, call)
	}
	return calls
}

func (t *Trace) computing() (busy Union) {
	if len(t.Collectives) == 0 {
		return nil
	}
	var all []Stretch
	for _, e := range t.Events {
		if t.Kernels[e.Kernel].Class == Computes {
			all = append(all, Stretch{e.Start, e.Start + e.Duration})
		}
	}
	slices.SortFunc(all, func(a, b Stretch) int { return cmp.Compare(a.From, b.From) })
	for _, s := range all {
		busy.Add(s)
	}
	return busy
}

// rankInName finds the rank in names such as rank3_trace.json and 1712-TP-3.trace.json.gz.
var rankInName = regexp.MustCompile(`(?i)(?:rank|-TP)[-_ =]?(\d{1,9})`)

// RankOr gives the rank that the trace states, or else the one in its file's name, or Unknown.
func (t *Trace) RankOr(fileName string) int {
	if found := rankInName.FindAllStringSubmatch(fileName, -1); t.Rank == Unknown && found != nil {
		rank, _ := strconv.Atoi(found[len(found)-1][1]) // nine digits fit
		return rank
	}
	return t.Rank
}

// WithoutRank takes the rank out of a file's name, which leaves what the files of one run share.
func WithoutRank(fileName string) string { return rankInName.ReplaceAllString(fileName, "") }

// operations is in the order of matching: allreduce and reducescatter also contain reduce.
var operations = []string{"allreduce", "allgather", "reducescatter", "alltoall", "broadcast", "reduce", "send", "recv"}

func operation(name []byte) string {
	letters := make([]byte, 0, 64)
	for _, c := range name {
		if c |= 0x20; 'a' <= c && c <= 'z' {
			letters = append(letters, c)
		}
	}
	for _, op := range operations {
		if bytes.Contains(letters, []byte(op)) {
			return op
		}
	}
	return cmp.Or(string(letters), unknownOp)
}

// elementWidth gives the bytes of one element of a PyTorch type, or 0.
func elementWidth(name []byte) int64 {
	switch string(name) {
	case "Bool", "Byte", "Char":
		return 1
	case "Short", "UInt16", "Half", "BFloat16":
		return 2
	case "Int", "UInt32", "Float", "ComplexHalf":
		return 4
	case "Long", "UInt64", "Double", "ComplexFloat":
		return 8
	case "ComplexDouble":
		return 16
	}
	if bytes.HasPrefix(name, []byte("Float8")) {
		return 1
	}
	return 0
}
