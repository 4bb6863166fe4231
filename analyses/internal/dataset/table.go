package dataset

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

// FileColumn is the column that every table gains: each file's label, or its name.
const FileColumn = "file"

// The keys that LoadTable and NewFrame read, beside `data`, `latest` and `decimal`.
var (
	FormatParam = param.Spec{Name: "format", Kind: param.Text, Choices: formats.Names(), Auto: "by content", Level: param.AuthorOnly, Loads: true,
		Label: "Format", Help: "The file format, or the tool that wrote the data."}
	DeriveParam = param.Spec{Name: "derive", Kind: param.Map, Level: param.AuthorOnly,
		Label: "New columns", Help: "New columns, as name = formula. Each may use those before it."}
	WhereParam = param.Spec{Name: "where", Kind: param.Map, NamesColumns: true, Level: param.AuthorOnly,
		Label: "Keep rows", Help: "Keeps the rows that meet all conditions. Write each as column = a value, a list or { min, max }."}
)

// A Table is every file as one table with described columns. The exported fields are packed with it.
type Table struct {
	cells *tabular.Table

	Format string
	Labels []string // the values of FileColumn, in order
	// Distinct says that the author separated the files, by labels or by latest.
	Distinct bool
	// Baseline is the label of the file to compare with, if the value of `data` implies one.
	Baseline string
	// Dropped says that a reader uploaded the files, so every column may be offered.
	Dropped bool

	// Columns describes the columns in the file's order. Parameters names those that say what was
	// measured, and Measures those that hold the measurements, each with the likeliest first.
	Columns              []Column
	Parameters, Measures []string
	// UnitColumn and MetricColumn say in each row what is measured, in a table that has
	// one column for all its values.
	UnitColumn, MetricColumn string

	Notices    []report.Notice
	Unreadable string `json:"-"` // the first notice about a measure that could not be read
	Failed     int    // checks that the tool itself reported as failed
	Repository string // the address of the code that was measured, where a file says

	Statistics *Statistics `json:",omitempty"` // of an unpacked table, if PackWith had any

	// For the Reading: the files and their rows, the skipped rows, and the columns that are neither used nor named.
	Files, Rows, Summaries, Unread, Unnamed int
}

// LoadTable reads the files of `data` into one table. The engine must declare `format` and `decimal`.
func LoadTable(p param.Set, files engine.Files) (*Table, error) {
	t := &Table{}
	_, t.Dropped = files.(engine.Dropped)
	var read []*formats.File
	var places []File
	sources, err := Loader[*formats.File]{
		Read: func(files engine.Files, file File) (*formats.File, error) {
			content, err := input.ReadAll(files, file.Name)
			if err != nil {
				return nil, err
			}
			return readRows(p, formats.Input{Path: file.Name, Label: file.Title(), Content: content})
		},
		Take: func(place File, file *formats.File) error {
			if len(read) > 0 && file.Format != read[0].Format && (!file.Format.IsTable() || !read[0].Format.IsTable()) {
				return diag.At(place.Name, 0, "is in the format %s, but the files before it are %s; use a separate directive for each tool's results",
					file.Format.Name, read[0].Format.Name)
			}
			read, places = append(read, file), append(places, place)
			return nil
		},
	}.Load(p, files)
	if err != nil {
		return nil, err
	}
	if len(read) == 0 {
		return nil, diag.Key("data", "data names no files")
	}
	t.Distinct = sources[0].Label != "" || p.Has("latest")
	t.label(read, places)
	if sources[0].Label == "" && p.Has("latest") {
		t.Baseline = t.Labels[0]
	}
	return t, t.join(read)
}

// ParseTable reads text that a key of the directive holds, as LoadTable reads a file.
func ParseTable(p param.Set, key string) (*Table, error) {
	file, err := readRows(p, formats.Input{Path: key, Label: key, Content: []byte(p.Text(key))})
	if err != nil {
		return nil, diag.Key(key, "%v", err)
	}
	t := &Table{}
	return t, t.join([]*formats.File{file})
}

func readRows(p param.Set, in formats.Input) (*formats.File, error) {
	in.Format, in.Decimal = p.Text(FormatParam.Name), p.Text(tabular.DecimalParam.Name)
	file, err := formats.Read(in)
	if err != nil {
		return nil, err
	}
	return file, file.RequireRows(in)
}

// label adds FileColumn to each file.
func (t *Table) label(files []*formats.File, places []File) {
	for i, file := range files {
		// If the only table has its own column of that name, that column is more useful than the file's name.
		if !slices.Contains(file.Table.Names(), FileColumn) || t.Distinct || len(files) > 1 {
			file.Table = file.Table.With(FileColumn, places[i].Title())
			t.Labels = append(t.Labels, places[i].Title())
		}
		if strings.EqualFold(places[i].Label, "baseline") {
			t.Baseline = places[i].Label
		}
	}
	t.Labels = slices.Compact(t.Labels)
}

func (t *Table) join(files []*formats.File) (err error) {
	format, known := files[0].Format, map[string]vocabulary.Meaning{}
	var said report.Answer
	if note := format.Reconcile(files); note != "" {
		said.Warn("%s", note)
	}
	tables := make([]*tabular.Table, len(files))
	for i, file := range files {
		for _, name := range file.Parameters {
			if !slices.Contains(t.Parameters, name) {
				t.Parameters = append(t.Parameters, name)
			}
		}
		maps.Copy(known, file.Columns)
		tables[i], said.Notices = file.Table, append(said.Notices, file.Notices...)
		t.Failed, t.Summaries, t.Unread = t.Failed+file.Failed, t.Summaries+file.Summaries, t.Unread+file.Unread
		t.Repository = cmp.Or(t.Repository, file.Repository)
	}
	if err := alignUnits(tables, &said); err != nil {
		return err
	}
	if t.cells, err = tabular.Concat(tables...); err != nil {
		return err
	}
	if format.IsTable() {
		t.cells = withRowUnits(t.cells)
	}
	t.Format, t.Files, t.Rows = format.Name, len(files), t.cells.Len()
	t.describe(format, known, &said)
	t.Notices = FewNotices(said.Notices)
	return nil
}

// alignUnits converts a column that an earlier file has in another unit: "time (us)" joins "time (ms)".
func alignUnits(tables []*tabular.Table, said *report.Answer) error {
	type united struct{ name, unit string }
	first := map[string]united{} // by the heading's other words
	for i := 0; i < len(tables) && len(tables) > 1; i++ {
		for _, column := range tables[i].Columns() {
			heading := vocabulary.Read(column.Name)
			own := united{column.Name, cmp.Or(heading.Unit, column.Unit)}
			key := strings.Join(heading.Words, " ") + "\n" + vocabulary.QuantityOf(own.unit)
			earlier, seen := first[key]
			if !seen {
				first[key] = own
			}
			convert, converts := vocabulary.Conversion(own.unit, earlier.unit)
			if !seen || !converts || own.unit == earlier.unit || own.name != earlier.name && slices.Contains(tables[i].Names(), earlier.name) {
				continue
			}
			values, err := column.Floats()
			if err != nil {
				return err
			}
			for row, value := range values {
				values[row] = convert(value)
			}
			tables[i] = withNumbers(tables[i], own.name, earlier.name, values)
			said.Info("The files differ in their units: %q was converted from %s to %s.", own.name, own.unit, earlier.unit)
		}
	}
	return nil
}

// withNumbers writes a column anew.
func withNumbers(table *tabular.Table, old, name string, values []float64) *tabular.Table {
	return table.WithCells(old, name, func(row int) string {
		if math.IsNaN(values[row]) {
			return ""
		}
		return strconv.FormatFloat(values[row], 'g', -1, 64)
	})
}

// FewNotices removes duplicates and limits the count, so that a folder of broken files does not fill the page.
func FewNotices(notices []report.Notice) []report.Notice {
	const most = 8
	var kept report.Answer
	seen := map[report.Notice]bool{}
	for _, notice := range notices {
		if !seen[notice] {
			seen[notice], kept.Notices = true, append(kept.Notices, notice)
		}
	}
	if len(kept.Notices) > most {
		rest := slices.Clone(kept.Notices[most-1:])
		kept.Notices = kept.Notices[:most-1]
		kept.Warn("There are %d more notices about the files.", len(rest))
		kept.Notices[most-1].Dropped = slices.ContainsFunc(rest, func(n report.Notice) bool { return n.Dropped })
	}
	return kept.Notices
}

// Kind gives the table's format.
func (t *Table) Kind() *formats.Format { return formats.Find(t.Format) }

// Len counts the rows.
func (t *Table) Len() int { return t.cells.Len() }
