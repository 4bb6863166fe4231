package tabular

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Pack encodes the columns of exactly these names, in the table's order, and nothing of the files
// that they came from. A cell that repeats an earlier one in its column costs a byte or two.
func (t *Table) Pack(names []string) []byte {
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c *Column) bool { return !slices.Contains(names, c.Name) })
	var packed []byte
	count := func(n int) { packed = binary.AppendUvarint(packed, uint64(n)) }
	count(t.rows)
	count(len(t.parts))
	for _, p := range t.parts {
		count(p.end)
	}
	count(len(columns))
	for _, column := range columns {
		count(len(column.Name))
		packed = append(packed, column.Name...)
		for _, m := range column.marks {
			count(int(m))
		}
		seen := map[string]int{}
		for row := range t.rows {
			// An odd number refers to an earlier cell; an even one gives the length of a new one.
			cell := column.cell(row)
			if earlier, ok := seen[string(cell)]; ok {
				count(2*earlier + 1)
				continue
			}
			seen[string(cell)] = len(seen)
			count(2 * len(cell))
			packed = append(packed, cell...)
		}
	}
	return packed
}

var errDamaged = errors.New("the published data is damaged; build the site again")

// Unpack reverses Pack.
func Unpack(packed []byte) (*Table, error) {
	u := unpacker{rest: packed}
	t := &Table{rows: u.count(MaxRows)}
	end := 0
	for range u.count(len(u.rest)) {
		end += u.check(u.count(t.rows)-end, t.rows)
		t.parts = append(t.parts, part{end: end})
	}
	for n := u.count(MaxColumns); n > 0 && !u.damaged; n-- {
		column := t.add(&Column{Name: string(u.bytes(u.count(len(u.rest))))})
		for range t.parts {
			column.marks = append(column.marks, mark(u.count(int(pointAssumed))))
		}
		var seen [][]byte
		for row := 0; row < t.rows && !u.damaged; row++ {
			switch code := u.count(2*len(packed) + 1); {
			case code%2 == 0:
				seen = append(seen, u.bytes(code/2))
				column.set(row, seen[len(seen)-1])
			case code/2 < len(seen):
				column.set(row, seen[code/2])
			default:
				u.damaged = true
			}
		}
	}
	if u.damaged || end != t.rows || len(u.rest) > 0 {
		return nil, errDamaged
	}
	t.lines = make([]int32, t.rows)
	return t, nil
}

// An unpacker returns zeros after it finds damaged data, so its caller needs to check only at the end.
type unpacker struct {
	rest    []byte
	damaged bool
}

func (u *unpacker) check(n, most int) int {
	if u.damaged = u.damaged || n < 0 || n > most; u.damaged {
		return 0
	}
	return n
}

func (u *unpacker) count(most int) int {
	n, size := binary.Uvarint(u.rest)
	u.damaged = u.damaged || size <= 0
	u.rest = u.rest[max(size, 0):]
	return u.check(int(n), most)
}

func (u *unpacker) bytes(n int) []byte {
	taken := u.rest[:u.check(n, len(u.rest))]
	u.rest = u.rest[len(taken):]
	return taken
}
