package dataset

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/report"
)

// A Packer writes what an engine publishes for a reader's browser: a header as JSON, and then columns. Similar values
// are stored together, which helps gzip. An [Unpacker] reads them in the same order.
type Packer struct {
	packed []byte
	err    error
}

// NewPacker starts with the exported fields of a header.
func NewPacker(header any) *Packer {
	encoded, err := json.Marshal(header)
	p := &Packer{err: err}
	p.section(encoded)
	return p
}

func (p *Packer) section(content []byte) {
	p.packed = append(binary.AppendUvarint(p.packed, uint64(len(content))), content...)
}

// Ints adds whole numbers. Small ones take the least room.
func (p *Packer) Ints(values []int64) {
	p.packed = binary.AppendUvarint(p.packed, uint64(len(values)))
	for _, value := range values {
		p.packed = binary.AppendVarint(p.packed, value)
	}
}

// Rising adds whole numbers that lie close to their neighbours, such as times and steps.
func (p *Packer) Rising(values []int64) {
	differences := slices.Clone(values)
	for i := 1; i < len(values); i++ {
		differences[i] -= values[i-1]
	}
	p.Ints(differences)
}

// Floats adds numbers exactly, NaN included: first the top byte of each, then the next, and so on.
func (p *Packer) Floats(values []float64) {
	planes := make([]byte, 8*len(values))
	for i, value := range values {
		for plane, bits := 0, math.Float64bits(value); plane < 8; plane++ {
			planes[plane*len(values)+i] = byte(bits >> (56 - 8*plane))
		}
	}
	p.section(planes)
}

// Texts adds text. A repeat costs a byte or two.
func (p *Packer) Texts(values []string) {
	ids, seen := make([]int64, len(values)), map[string]int64{}
	var distinct []string
	for i, value := range values {
		id, ok := seen[value]
		if !ok {
			id, seen[value], distinct = int64(len(distinct)), int64(len(distinct)), append(distinct, value)
		}
		ids[i] = id
	}
	p.Ints(ids)
	for _, value := range distinct {
		p.section([]byte(value))
	}
}

// Bytes ends the packing.
func (p *Packer) Bytes() ([]byte, error) { return p.packed, p.err }

// ErrDamaged is the error of packed data that no Packer wrote.
var ErrDamaged = errors.New("the published data is damaged; build the site again")

// An Unpacker returns zero values after it finds damaged data, so its caller needs to check only at the end.
type Unpacker struct {
	rest    []byte
	damaged bool
}

// NewUnpacker reads the header into a pointer.
func NewUnpacker(packed []byte, header any) *Unpacker {
	u := &Unpacker{rest: packed}
	u.Require(json.Unmarshal(u.section(), header) == nil)
	return u
}

// Require marks the data as damaged unless a condition holds, and reports whether it is valid so far.
func (u *Unpacker) Require(condition bool) bool {
	if u.damaged = u.damaged || !condition; u.damaged {
		u.rest = nil
	}
	return !u.damaged
}

// count reads a number of things that each take at least a byte.
func (u *Unpacker) count() int {
	n, size := binary.Uvarint(u.rest)
	if !u.Require(size > 0 && n <= uint64(len(u.rest)-size)) {
		return 0
	}
	u.rest = u.rest[size:]
	return int(n)
}

func (u *Unpacker) section() []byte {
	n := u.count()
	content := u.rest[:n]
	u.rest = u.rest[n:]
	return content
}

// Ints reverses Packer.Ints.
func (u *Unpacker) Ints() []int64 {
	values := make([]int64, u.count())
	for i := range values {
		value, size := binary.Varint(u.rest)
		if !u.Require(size > 0) {
			return nil
		}
		values[i], u.rest = value, u.rest[size:]
	}
	return values
}

// Rising reverses Packer.Rising.
func (u *Unpacker) Rising() []int64 {
	values := u.Ints()
	for i := 1; i < len(values); i++ {
		values[i] += values[i-1]
	}
	return values
}

// Floats reverses Packer.Floats.
func (u *Unpacker) Floats() []float64 {
	planes := u.section()
	u.Require(len(planes)%8 == 0)
	values := make([]float64, len(planes)/8)
	for i := range values {
		var bits uint64
		for plane := range 8 {
			bits = bits<<8 | uint64(planes[plane*len(values)+i])
		}
		values[i] = math.Float64frombits(bits)
	}
	return values
}

// Texts reverses Packer.Texts.
func (u *Unpacker) Texts() []string {
	ids := u.Ints()
	values := make([]string, len(ids))
	var distinct []string
	for i, id := range ids {
		if id == int64(len(distinct)) {
			distinct = append(distinct, string(u.section()))
		}
		if !u.Require(id >= 0 && id < int64(len(distinct))) {
			return nil
		}
		values[i] = distinct[id]
	}
	return values
}

// Err reports damage, and anything that is left unread.
func (u *Unpacker) Err() error {
	if !u.Require(len(u.rest) == 0) {
		return ErrDamaged
	}
	return nil
}

// Pack publishes the frame's rows, and of those the columns that were used, which it lists.
func (f *Frame) Pack() (packed []byte, columns []string, err error) { return f.PackWith(nil) }

// Statistics are values that summarise columns. They are packed, since the rows of those columns may not be.
type Statistics struct {
	Columns []string
	Values  []report.Value
}

// PackWith is Pack with statistics. What they read does not count as used.
func (f *Frame) PackWith(statistics func() Statistics) (packed []byte, columns []string, err error) {
	isUnused := func(name string) bool { return !f.used[name] }
	columns = slices.DeleteFunc(slices.Clone(f.cells.Names()), isUnused)
	public := *f.Data
	public.Parameters = slices.DeleteFunc(slices.Clone(public.Parameters), isUnused)
	public.Measures = slices.DeleteFunc(slices.Clone(public.Measures), isUnused)
	public.Columns, public.Unnamed = f.namedColumns()
	if public.Labels = nil; f.used[FileColumn] {
		public.Labels = f.Labels
	}
	if !slices.Contains(public.Labels, public.Baseline) {
		public.Baseline = ""
	}
	for _, name := range []*string{&public.UnitColumn, &public.MetricColumn} {
		if isUnused(*name) {
			*name = ""
		}
	}
	if statistics != nil {
		public.Statistics = new(statistics())
	}
	p := NewPacker(public)
	p.section(f.cells.Pack(columns))
	packed, err = p.Bytes()
	return packed, columns, err
}

// UnpackTable reverses Frame.Pack.
func UnpackTable(packed []byte) (t *Table, err error) {
	t = &Table{}
	u := NewUnpacker(packed, t)
	cells := u.section()
	if u.Require(t.Kind() != nil); u.Err() != nil {
		return nil, ErrDamaged
	}
	t.cells, err = tabular.Unpack(cells)
	return t, err
}
