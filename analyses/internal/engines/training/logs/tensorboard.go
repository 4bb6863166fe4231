package logs

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/finite"
)

// A record of an event file is a length, its checksum, an Event and its checksum.
const (
	lengthBytes, sumBytes = 8, 4
	headerBytes           = lengthBytes + sumBytes
	largestEvent          = 16 << 20 // a larger one is a graph or a video, and is skipped
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func isIntact(data, sum []byte) bool {
	const mask = 0xa282ead8
	crc := crc32.Checksum(data, castagnoli)
	return (crc>>15|crc<<17)+mask == binary.LittleEndian.Uint32(sum)
}

func isEventFile(head []byte) bool {
	return len(head) >= headerBytes && isIntact(head[:lengthBytes], head[lengthBytes:])
}

// A scalar is one tagged number of an event, or with text set a short text.
type scalar struct {
	tag, text         []byte
	step, time, value float64
}

type tagSurvey struct {
	name     string
	count    int
	lastStep float64
}

// bySamples starts the tags that DeepSpeed writes, and samplesAreSteps is what is then assumed.
const bySamples, samplesAreSteps = "Train/Samples/", "that each sample is a step, since DeepSpeed counts only samples here"

// readEvents first surveys the tags, since only the loss can say which of them count steps.
func readEvents(files engine.Files, name string) (*File, error) {
	var tags []*tagSurvey
	byName := map[string]*tagSurvey{}
	_, err := eachScalar(files, name, func(s scalar) {
		tag := byName[string(s.tag)]
		if tag == nil && s.text == nil && len(tags) < 100*maxColumns {
			tag = &tagSurvey{name: strings.ToValidUTF8(string(s.tag), "?")}
			byName[string(s.tag)], tags = tag, append(tags, tag)
		}
		if tag != nil {
			tag.count, tag.lastStep = tag.count+1, max(tag.lastStep, s.step)
		}
	})
	if err != nil || tags == nil {
		return &File{}, err
	}
	slices.SortStableFunc(tags, func(a, b *tagSurvey) int { return cmp.Compare(b.count, a.count) })
	names := make([]string, len(tags))
	for i, tag := range tags {
		names[i] = tag.name
	}
	b := newBuilder("TensorBoard events", namesAmong(names), longWindow)
	leader, columns := tags[max(0, lossAmong(names, b.own))], map[*tagSurvey]int{}
	columns[leader] = b.column(leader.name)
	for _, tag := range tags {
		// Megatron and DeepSpeed write many tags again with samples or tokens in place of the step.
		if tag.lastStep <= 2*leader.lastStep+1 && !strings.Contains(tag.name, " vs ") && !strings.HasPrefix(tag.name, bySamples) {
			columns[tag] = b.column(tag.name)
		}
	}
	r := record{cells: make([]cell, 1)}
	file, err := eachScalar(files, name, func(s scalar) {
		tag := byName[string(s.tag)]
		column, isKept := columns[tag]
		r.step, r.time, r.cells[0] = s.step, s.time, cell{column, s.value}
		switch {
		case s.text != nil:
			if setting, ok := megatronSettings[strings.TrimSuffix(string(s.tag), "/text_summary")]; ok {
				b.set(setting, numberAfter(s.text, ""))
			}
		case tag == leader:
			b.train(&r)
		case isKept:
			b.attach(&r)
		}
	})
	if run := b.finish(); run != nil {
		if run.Dated = true; strings.HasPrefix(leader.name, bySamples) {
			run.AssumedTime = samplesAreSteps
		}
		file.add(run)
	}
	return file, err
}

func eachScalar(files engine.Files, name string, take func(scalar)) (*File, error) {
	file := &File{Binary: true}
	err := stream(files, name, func(from *bufio.Reader) error {
		header, event := make([]byte, headerBytes), []byte(nil)
		for number := 1; ; number++ {
			if _, err := io.ReadFull(from, header); err != nil {
				return err
			}
			length := binary.LittleEndian.Uint64(header)
			switch {
			case length == 0 && !isEventFile(header): // zeros, where another machine is still writing
				return io.ErrUnexpectedEOF
			case !isEventFile(header) || length > math.MaxInt32:
				file.unread(number) // nothing tells where the next record starts
				file.Lost = true
				return nil
			case length > largestEvent:
				if _, err := io.CopyN(io.Discard, from, int64(length)+sumBytes); err != nil {
					return err
				}
				continue
			}
			event = slices.Grow(event[:0], int(length)+sumBytes)[:length+sumBytes]
			if _, err := io.ReadFull(from, event); err != nil {
				return err
			}
			if !isIntact(event[:length], event[length:]) || !readEvent(event[:length], take) {
				file.unread(number)
			}
		}
	})
	if errors.Is(err, io.ErrUnexpectedEOF) {
		file.Cut, err = true, nil
	}
	return file, err
}

// eachField walks a protocol buffer, and reports whether it is well formed. A field is a number or bytes.
func eachField(message []byte, take func(field protowire.Number, bits uint64, content []byte)) bool {
	for len(message) > 0 {
		field, kind, size := protowire.ConsumeTag(message)
		if size < 0 {
			return false
		}
		message = message[size:]
		var bits uint64
		var content []byte
		switch kind {
		case protowire.VarintType:
			bits, size = protowire.ConsumeVarint(message)
		case protowire.BytesType:
			content, size = protowire.ConsumeBytes(message)
		default:
			if size = protowire.ConsumeFieldValue(field, kind, message); size > 0 {
				content = message[:size] // fixed numbers then read the same, packed or not
			}
		}
		if size < 0 {
			return false
		}
		take(field, bits, content)
		message = message[size:]
	}
	return true
}

// The fields of Event, Summary, Summary.Value and TensorProto that hold scalars.
const (
	eventTime, eventStep, eventSummary                            = 1, 2, 5
	summaryValue                                                  = 1
	valueTag, valueSimple, valueTensor                            = 1, 2, 8
	tensorType, tensorContent, tensorFloats, tensorDoubles        = 1, 4, 5, 6
	tensorInts, tensorStrings, tensorLongs                        = 7, 8, 10
	typeFloat, typeDouble, typeInt, typeLong               uint64 = 1, 2, 3, 9
)

func readEvent(event []byte, take func(scalar)) bool {
	var summary []byte
	step, time := 0.0, math.NaN()
	sound := eachField(event, func(field protowire.Number, bits uint64, content []byte) {
		switch field {
		case eventTime:
			if seconds := floatOf(content); seconds > 0 && finite.Is(seconds) {
				time = toMillis(seconds)
			}
		case eventStep:
			step = float64(int64(bits))
		case eventSummary:
			summary = content
		}
	})
	return sound && eachField(summary, func(field protowire.Number, _ uint64, value []byte) {
		s := scalar{step: step, time: time, value: math.NaN()}
		eachField(value, func(field protowire.Number, _ uint64, content []byte) {
			switch field {
			case valueTag:
				s.tag = content
			case valueSimple:
				s.value = floatOf(content)
			case valueTensor:
				s.readTensor(content)
			}
		})
		if field == summaryValue && isStep(step) && (s.text != nil || !math.IsNaN(s.value)) {
			take(s)
		}
	})
}

// readTensor takes a tensor of one element.
func (s *scalar) readTensor(tensor []byte) {
	var kind uint64
	eachField(tensor, func(field protowire.Number, bits uint64, content []byte) {
		isFloat, isDouble := kind == typeFloat && len(content) == 4, kind == typeDouble && len(content) == 8
		switch {
		case field == tensorType:
			kind = bits
		case (field == tensorContent || field == tensorFloats || field == tensorDoubles) && (isFloat || isDouble):
			s.value = floatOf(content)
		case field == tensorContent && kind == typeInt && len(content) == 4:
			s.value = float64(int32(binary.LittleEndian.Uint32(content)))
		case field == tensorContent && kind == typeLong && len(content) == 8:
			s.value = float64(int64(binary.LittleEndian.Uint64(content)))
		case field == tensorInts || field == tensorLongs:
			if packed, size := protowire.ConsumeVarint(content); content == nil || size == len(content) {
				s.value = float64(int64(bits | packed))
			}
		case field == tensorStrings:
			s.text = content
		}
	})
}

// floatOf reads a float or a double, and gives NaN for anything else.
func floatOf(content []byte) (value float64) {
	switch len(content) {
	case 4:
		value = float64(math.Float32frombits(binary.LittleEndian.Uint32(content)))
	case 8:
		value = math.Float64frombits(binary.LittleEndian.Uint64(content))
	default:
		return math.NaN()
	}
	if !finite.Is(value) {
		return notFinite
	}
	return value
}
