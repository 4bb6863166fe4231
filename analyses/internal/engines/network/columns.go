package network

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/param"
)

const (
	startColumn = iota
	latencyColumn
	bytesColumn
	srcColumn
	dstColumn
)

// csvColumns gives each column's own name, and the headings that mean it once their unit is taken off.
var csvColumns = [...]struct {
	name, unit string
	role       vocabulary.Role
	headings   []string
}{
	{"start_ns", "ns", vocabulary.Time, []string{"start", "starttime"}},
	{"latency_us", "ns", vocabulary.Measure, []string{"latency", "duration"}},
	{"bytes", "B", vocabulary.Setting, []string{"bytes", "size", "payload", "payloadsize", "messagesize"}},
	{"src", "", vocabulary.Label, []string{"src", "source", "srcrank"}},
	{"dst", "", vocabulary.Label, []string{"dst", "dest", "destination", "dstrank"}},
}

func csvNames() (names []string) {
	for _, column := range csvColumns {
		names = append(names, column.name)
	}
	return names
}

// A csvColumn is where a file has one of csvColumns.
type csvColumn struct {
	dataset.Use
	at    int
	scale float64 // from the file's unit to nanoseconds or bytes
	// renamedUnit is the unit in the key of `rename`. It holds where the file gives none.
	renamedUnit string
}

// renames holds, for each of csvColumns, its entry in `rename`.
type renames [len(csvColumns)]dataset.Rename

func parseRenames(table param.Table) (all renames, err error) {
	parsed, err := dataset.ParseRenames(table, strings.Fields("start_ns start_us start_ms start_s latency_ns latency_us latency_ms latency_s bytes src dst"))
	for _, each := range parsed {
		which, _ := meaningOf(each.Ours)
		if all[which].Ours != "" {
			return all, diag.Entry("rename", each.Ours, "rename: %s and %s are the same column; keep one", all[which].Ours, each.Ours)
		}
		all[which] = each
	}
	return all, err
}

// meaningOf tells which of csvColumns a heading names, or -1, and in what unit.
func meaningOf(name string) (which int, unit string) {
	heading := vocabulary.Read(name)
	stem := strings.Join(heading.Words, "")
	for i, column := range csvColumns {
		if slices.Contains(column.headings, stem) || i == bytesColumn && stem == "" && vocabulary.QuantityOf(heading.Unit) == vocabulary.Memory {
			return i, heading.Unit
		}
		if tabular.Fold(name) == tabular.Fold(column.name) { // as in STARTNS
			return i, vocabulary.Read(column.name).Unit
		}
	}
	return -1, ""
}

// findColumns reads the header. It also lists the columns that it has more than once.
func (r *csvReader) findColumns(renamed renames) (twins []string, err error) {
	var missing []string
	for i, wanted := range csvColumns {
		if given := renamed[i]; given.Ours != "" {
			column := &r.columns[i]
			if column.at = r.Column(given.Headings...); column.at < 0 {
				problem := diag.Entry("rename", given.Ours, "rename: the data has no column %q%s", given.Headings[0], diag.SuggestOrList(given.Headings[0], r.Names()))
				return nil, dataset.Foreign{Err: problem}
			}
			_, column.renamedUnit = meaningOf(given.Ours)
			column.Name, column.Role, column.From, column.As = r.Names()[column.at], wanted.role, dataset.FromDirective, wanted.headings[0]
			continue
		}
		var places []int
		for at, name := range r.Names() {
			isTaken := slices.ContainsFunc(renamed[:], func(other dataset.Rename) bool { return r.Column(other.Headings...) == at })
			if which, _ := meaningOf(name); which == i && !isTaken {
				places = append(places, at)
			}
		}
		if places == nil {
			missing = append(missing, wanted.name)
			continue
		}
		column := &r.columns[i]
		if column.at = r.Column(wanted.name); !slices.Contains(places, column.at) {
			column.at = places[0]
		}
		column.Name, column.Role, column.From, column.As = r.Names()[column.at], wanted.role, dataset.FromHeading, wanted.headings[0]
		if len(places) > 1 || slices.Contains(r.Twins(), column.Name) {
			twins = append(twins, column.As)
		}
	}
	if missing == nil {
		return twins, nil
	}
	cure := prose.When(len(r.Names()) >= len(csvColumns), `; name yours with rename = { %s = "…" }`, missing[0])
	err = r.Errorf("the header lacks %s; a trace has the columns %s, in any units, and this file has %s%s",
		strings.Join(missing, ", "), strings.Join(csvNames(), ","), prose.Shorten(strings.Join(r.Names(), ","), 120), cure)
	if len(missing) == len(csvColumns) {
		err = dataset.Foreign{Err: err}
	}
	return nil, err
}

// findUnits must wait for the first row, since a row of units may stand above it.
func (r *csvReader) findUnits(headerLine int) error {
	r.columns[latencyColumn].Better = vocabulary.Lower
	for i, wanted := range csvColumns[:srcColumn] {
		column := &r.columns[i]
		if _, column.Unit = meaningOf(column.Name); column.From == dataset.FromDirective {
			column.Unit = vocabulary.Read(column.Name).Unit
		}
		switch below := r.Unit(column.at); {
		case below == "" || below == column.Unit:
		case column.Unit == "" || i == bytesColumn && tabular.Fold(column.Name) == wanted.name:
			column.Unit, column.From = below, dataset.FromUnitsRow
		default:
			return diag.At("", headerLine, "the heading %q says %s, but the row of units says %s; correct one of them", column.Name, column.Unit, below)
		}
		column.Unit = cmp.Or(column.Unit, column.renamedUnit)
		convert, ok := vocabulary.Conversion(column.Unit, wanted.unit)
		if !ok {
			return diag.At("", headerLine, "the column %q has %s; put its unit in the heading, as in %s, or write rename = { %[3]s = %[1]q }",
				column.Name, cmp.Or(prose.When(column.Unit != "", "the wrong kind of unit (%s)", column.Unit), "no unit"), wanted.name)
		}
		column.scale = convert(1)
	}
	return nil
}
