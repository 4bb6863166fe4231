package kineto

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	model "github.com/shardbook/shardbook/analyses/network"
)

// Sought says, for a reader who got no transfers, what would have been one.
const Sought = `GPU kernels that have a "Collective name" or whose name starts with nccl or rccl`

// The keys of an event that we read, and from collectiveName on those of its args.
const (
	timestamp = iota
	duration
	collectiveName
	elementsIn
	elementsOut
	dataType
	groupSize
	groupName
	sourceRank
	destinationRank
	keyCount
)

func argument(key []byte) (which int, ok bool) {
	switch string(key) {
	case "Collective name":
		return collectiveName, true
	case "In msg nelems":
		return elementsIn, true
	case "Out msg nelems":
		return elementsOut, true
	case "dtype":
		return dataType, true
	case "Group size":
		return groupSize, true
	case "Process Group Name":
		return groupName, true
	case "Src Rank":
		return sourceRank, true
	case "Dst Rank":
		return destinationRank, true
	}
	return 0, false
}

// An event holds the text of the keys that we read, in room that the next event reuses.
type event struct {
	has  [keyCount]bool
	text [keyCount][]byte
}

func (e *event) set(which int, text []byte) {
	e.has[which], e.text[which] = text != nil, append(e.text[which][:0], text...)
}

func (e *event) get(which int) []byte {
	if !e.has[which] {
		return nil
	}
	return e.text[which]
}

// count reads a whole number, or gives -1.
func (e *event) count(which int) int64 {
	if n, ok := parseDecimal(e.get(which), 0); ok && n >= 0 {
		return n
	}
	return -1
}

func isCommunicationKernel(name []byte) bool {
	if len(name) > 5 && bytes.EqualFold(name[:5], []byte("void ")) {
		name = name[5:]
	}
	return len(name) >= 4 && (name[0]|0x20 == 'n' || name[0]|0x20 == 'r') && bytes.EqualFold(name[1:4], []byte("ccl"))
}

// thisRank stands for the rank that wrote the file, which may be given only after the events.
const thisRank = ""

// transfer converts a kernel, with its start still on the file's own clock. It never looks at the
// kernel's name: a Float broadcast runs as Sum_int8_t, and old all-reduces as SendRecv.
func (e *event) transfer() (transfer model.Transfer, ok bool) {
	start, hasStart := parseDecimal(e.get(timestamp), 3)
	latency, hasLatency := parseDecimal(e.get(duration), 3)
	transfer = model.Transfer{
		Start: start, Latency: time.Duration(latency), Bytes: model.UnknownSize, Src: thisRank, Dst: thisRank,
		Op: operation(e.get(collectiveName)), GroupSize: int(max(0, min(e.count(groupSize), math.MaxInt32))),
	}
	elements, width := max(e.count(elementsIn), e.count(elementsOut)), elementWidth(e.get(dataType))
	if elements >= 0 && width > 0 && elements <= math.MaxInt64/width {
		transfer.Bytes = elements * width
	}
	switch src, dst := e.count(sourceRank), e.count(destinationRank); {
	case dst >= 0:
		transfer.Dst = strconv.FormatInt(dst, 10)
	case src >= 0:
		transfer.Src = strconv.FormatInt(src, 10)
	default:
		transfer.Dst = "pg:" + cmp.Or(strings.ToValidUTF8(string(e.get(groupName)), "?"), "?")
	}
	return transfer, hasStart && hasLatency && latency >= 0
}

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
	return cmp.Or(string(letters), "unknown")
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
