package results

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/report"
)

// A sheet is one file's table while it is converted to runs.
type sheet struct {
	*Set
	file    string
	source  *formats.File
	table   *tabular.Table
	headers map[string]*tabular.Column // by folded name
	renames *renames

	// For a large table: the approximate number of parts, set in the first part; and whether this is a later part.
	parts     int
	continues bool
	spare     *spareCells
	described map[string]dataset.Column // shared by the parts, so that all read a column in the same way

	into *Set // the set that its runs will join

	// rows gives the table's row for each run, where runs and rows are not one to one.
	rows []int
	// Faults and remarks are kept by run, and count only if `where` keeps it.
	faults  map[int]error
	remarks map[int]string
	// namesRuns marks a format whose files have no field for what the author changed between them.
	namesRuns bool
	said      report.Answer // conversions and guesses
	// assumptions are the guesses that can change the order, in words that follow "taking".
	assumptions []string
	uses        []dataset.Use
	swapped     bool
}

func newSheet(file string, source *formats.File, renames *renames) *sheet {
	s := &sheet{
		file: file, source: source, table: source.Table, renames: renames,
		headers: map[string]*tabular.Column{}, faults: map[int]error{}, remarks: map[int]string{},
	}
	s.addHeaders("", s.table)
	return s
}

func (s *sheet) addHeaders(prefix string, table *tabular.Table) {
	for _, name := range table.Names() {
		if key := tabular.Fold(prefix + name); s.headers[key] == nil && key != "" {
			s.headers[key] = table.Column(name)
		}
	}
}

// column finds the first of these headers, bare or under optimum-benchmark's two prefixes.
func (s *sheet) column(names ...string) *tabular.Column {
	for _, name := range names {
		key := tabular.Fold(name)
		for _, prefix := range []string{"", "config", "report"} {
			if column := s.headers[prefix+key]; column != nil {
				return column
			}
		}
	}
	return nil
}

func (s *sheet) has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return s.column(name) == nil })
}

func (s *sheet) row(id int) int {
	if s.rows == nil {
		return id
	}
	return s.rows[id]
}

// cells gives the text of a column for each run.
type cells []string

// at is "" for a column that does not exist.
func (c cells) at(id int) string {
	if c == nil {
		return ""
	}
	return c[id]
}

func (s *sheet) cells(column *tabular.Column) cells {
	switch {
	case column == nil:
		return nil
	case s.rows != nil:
		return appendAt(nil, column.Texts(), s.rows)
	case s.spare == nil:
		return column.Texts()
	}
	return s.spare.fill(column)
}

// spareCells lets the parts of a large table use the same memory for their cells, one after the other.
type spareCells struct {
	lists []cells
	used  int
}

func (s *spareCells) fill(column *tabular.Column) cells {
	if s.used++; s.used > len(s.lists) {
		s.lists = append(s.lists, nil)
	}
	s.lists[s.used-1] = column.TextsIn(s.lists[s.used-1])
	return s.lists[s.used-1]
}

// texts reads the first of these headers.
func (s *sheet) texts(names ...string) cells { return s.cells(s.column(names...)) }

// label reads one of our columns of text: from the header that `rename` gives, or the usual ones.
func (s *sheet) label(ours string, usual ...string) cells {
	return s.cells(s.labelColumn(ours, usual...))
}

func (s *sheet) labelColumn(ours string, usual ...string) *tabular.Column {
	if renamed := s.renames.columns(ours, s); renamed != nil {
		return renamed[0]
	}
	column := s.column(usual...)
	if own := s.column(plainLabels[ours]...); column == nil && s.isPlain() && !own.Numeric() {
		column = own
	}
	s.use(column, ours, dataset.FromHeading)
	return column
}

// settingCells spells equal values alike, whichever program wrote them: 2.0 is 2 and True is 1.
func (s *sheet) settingCells(column *tabular.Column) cells {
	texts, plain := s.cells(column), Memoized(plainValue)
	for i, text := range texts {
		texts[i] = plain(text)
	}
	return texts
}

func plainValue(text string) string {
	switch strings.ToLower(text) {
	case "true":
		return "1"
	case "false":
		return "0"
	case "inf", "infinity":
		return "inf"
	}
	for _, zeros := range []string{".0", ",0", ".00", ",00"} {
		if whole, ok := strings.CutSuffix(text, zeros); ok {
			if _, err := strconv.Atoi(whole); err == nil {
				return whole
			}
		}
	}
	return text
}

// isTrue knows the words that programs and spreadsheets in common languages write.
func isTrue(text string) bool {
	switch strings.ToLower(text) {
	case "true", "1", "1.0", "1,0", "yes", "y", "t", "on", "x", "wahr", "vrai", "verdadero", "vero", "waar":
		return true
	}
	return false
}

// addSetting gives each run a setting, unless the column does not exist.
func (s *sheet) addSetting(name string, values cells, optional bool) {
	if values != nil && s.settingIndex(name) < 0 {
		s.Settings = append(s.Settings, Setting{Name: name, values: values, optional: optional})
	}
}

// columnName turns a header into a name like those of the results: "Batch size" is batch_size.
func columnName(header string) string {
	words := strings.FieldsFunc(strings.ToLower(header), func(r rune) bool { return tabular.Fold(string(r)) == "" })
	return strings.Join(words, "_")
}

// ownColumns lists the names that a setting may not take.
func ownColumns() []string {
	names := append(MeasureNames(), "experiment", "pareto", "result", "rank")
	for _, label := range Labels {
		names = append(names, label.Name)
	}
	return names
}
