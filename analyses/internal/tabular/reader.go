package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/textfile"
)

// A Reader streams the rows of delimited text without allocating for each.
// It skips what stands above the header, blank rows, comments, units, totals and repeats of the header.
type Reader struct {
	*records
	closer     io.Closer
	options    Options
	names      []string
	header     [][]byte
	headerLine int
	first      [][]byte // the first row of data
	units      []string // of a row under the header
	twins      []string
	summaries  int

	// marks is found on meeting the first number that can be read two ways, by a second pass.
	marks  []mark
	reopen func() (*Reader, error)
}

// Open starts reading a file, gzipped or not and in any encoding, and finds its header.
func Open(files engine.Files, name string, options Options) (*Reader, error) {
	file, err := input.Open(files, name)
	if err != nil {
		return nil, err
	}
	r, err := newReader(name, textfile.NewReader(file), options)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r.closer = file
	r.reopen = func() (*Reader, error) { return Open(files, name, options) }
	return r, nil
}

func newReader(name string, text io.Reader, options Options) (*Reader, error) {
	head, err := io.ReadAll(io.LimitReader(text, headBytes))
	if err != nil {
		return nil, err
	}
	switch {
	case len(bytes.TrimSpace(head)) == 0:
		return nil, diag.At(name, 0, "is empty")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return nil, diag.At(name, 0, "is a workbook or a zip archive; save the table in it as CSV")
	case bytes.IndexByte(head, 0) >= 0:
		return nil, diag.At(name, 0, "is not text; save the table as CSV")
	}
	var found layout
	if options.Like != nil {
		found = options.Like.layout
	} else {
		found = sniff(head, options.Expect)
	}
	r := &Reader{options: options, headerLine: found.headerLine}
	r.records = newRecords(name, io.MultiReader(bytes.NewReader(head), text), found.delimiter, len(head)+1)
	for found.headerLine > 0 && r.next() {
		if r.line == found.headerLine {
			// No delimiter is found where each would give too many columns, or the head holds no whole row.
			if len(r.cells) == 1 && isTooWide(r.cells[0]) {
				return nil, r.tooWide()
			}
			r.header, r.linesRead = cloneCells(r.cells), r.linesRead+options.SkippedLines
			r.names, r.twins = columnNames(r.header)
			return r, nil
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return nil, diag.At(name, 0, "has no header; add a first row that names the columns")
}

func isTooWide(line []byte) bool {
	return slices.ContainsFunc(delimiters, func(delimiter byte) bool { return bytes.Count(line, []byte{delimiter}) >= MaxColumns })
}

func cloneCells(cells [][]byte) [][]byte {
	clones := make([][]byte, len(cells))
	for i, cell := range cells {
		clones[i] = bytes.Clone(cell)
	}
	return clones
}

// Close closes the file.
func (r *Reader) Close() error { return r.closer.Close() }

// Names lists the columns.
func (r *Reader) Names() []string { return r.names }

// Column gives the index of the first of these columns that exists, or -1. See Fold.
func (r *Reader) Column(names ...string) int { return find(r.names, names) }

// Next moves to the next row. When it returns false, ask Err.
// A row with too few or too many cells is an error, since its values may have shifted.
func (r *Reader) Next() bool {
	for r.next() {
		if r.isPlainRow() {
			return true
		}
		fits := (len(r.cells) >= extent(r.header) || r.options.ShortRows) && extent(r.cells) <= len(r.header)
		switch {
		case fits && len(r.cells) >= extent(r.header) && r.repeatsHeader():
		case startsComment(r.cells[0]) && (!fits || extent(r.cells) == 1 || bytes.HasPrefix(r.cells[0], []byte("# "))):
		case fits:
			for len(r.cells) < len(r.header) {
				r.cells = append(r.cells, nil)
			}
			if r.isData() {
				return true
			}
		case r.first != nil && len(r.cells) < len(r.header) && summaryWord(r.cells[0]) != noSummary:
			r.summaries++
		default:
			r.err = r.misfit()
		}
	}
	return false
}

// isPlainRow is a quick test for most rows of a long table. A comment, a summary or a repeated header does not start
// with a digit.
func (r *Reader) isPlainRow() bool {
	startsWithDigit := func(cell []byte) bool { return len(cell) > 0 && cell[0]-'0' <= 9 }
	return r.first != nil && len(r.cells) == len(r.header) && startsWithDigit(r.cells[0]) && !startsWithDigit(r.header[0])
}

// isData distinguishes a row of data from units and rules under the header, and from a summary.
func (r *Reader) isData() bool {
	switch {
	case r.first != nil && breaksPattern(r.cells, r.first):
		r.summaries++
		return false
	case r.first != nil:
		return true
	case isRule(r.cells):
		return false
	}
	if units := unitsRow(r.cells[:len(r.header)]); units != nil && r.units == nil {
		r.units = units
		return false
	}
	r.first = cloneCells(r.cells[:len(r.header)])
	return true
}

// Summaries counts the rows of totals and averages that were skipped so far.
func (r *Reader) Summaries() int { return r.summaries }

// Unit gives what a row of units says of a column, or "".
func (r *Reader) Unit(column int) string {
	if r.units == nil {
		return ""
	}
	return r.units[column]
}

// Twins lists the names that the header has more than once.
func (r *Reader) Twins() []string { return r.twins }

func (r *Reader) repeatsHeader() bool {
	for i, name := range r.header[:extent(r.header)] {
		if len(name) != len(r.cells[i]) || !bytes.EqualFold(name, r.cells[i]) {
			return false
		}
	}
	return true
}

func (r *Reader) misfit() error {
	cure := "complete the row or remove it"
	if len(r.cells) > len(r.header) {
		cure = fmt.Sprintf("put quotes around any value that holds %q", string(r.delimiter))
	}
	return r.Errorf("the header on line %d has %d cells, but this row has %d; %s", r.headerLine, len(r.header), len(r.cells), cure)
}

// Err gives the error that ended the rows early, if any.
func (r *Reader) Err() error { return r.err }

// Line is the line on which the row starts, from 1.
func (r *Reader) Line() int { return r.line }

// Errorf returns an error at the current row.
func (r *Reader) Errorf(format string, args ...any) error {
	return diag.At(r.file, r.line, format, args...)
}

// Text gives a cell, trimmed, and empty if it is missing. It is valid until Next.
func (r *Reader) Text(column int) []byte {
	if isMissing(r.cells[column]) {
		return nil
	}
	return r.cells[column]
}

// Name gives a cell as Text does, but for a column of names, in which NA is a name like any other.
func (r *Reader) Name(column int) []byte { return r.cells[column] }

// Float gives a cell as a number, or NaN if it is missing. It may be infinite.
func (r *Reader) Float(column int) (float64, error) {
	if whole, ok := plainInteger(r.cells[column]); ok {
		return float64(whole), nil
	}
	value, outcome := parseFloat(r.cells[column], r.mark(column))
	if outcome == ambiguous && r.findMarks() {
		return r.Float(column)
	}
	return value, r.failure(column, outcome)
}

// Int gives a cell as an exact whole number. Present is false if it is missing.
func (r *Reader) Int(column int) (value int64, present bool, err error) {
	if whole, ok := plainInteger(r.cells[column]); ok {
		return whole, true, nil
	}
	value, outcome := parseInt(r.cells[column], r.mark(column))
	if outcome == ambiguous && r.findMarks() {
		return r.Int(column)
	}
	return value, outcome == fine, r.failure(column, outcome)
}

func (r *Reader) failure(column int, outcome verdict) error {
	if outcome == fine || outcome == missing {
		return nil
	}
	return outcome.blame(diag.At(r.file, r.line, "%s", outcome.explain(r.names[column], r.cells[column])))
}

func (r *Reader) mark(column int) mark {
	if r.marks == nil {
		return unsure
	}
	return r.marks[column]
}

// findMarks reads the file again for numbers that show its decimal mark, once. It stops early when some rows have
// given evidence, so it usually reads only a few rows.
func (r *Reader) findMarks() bool {
	if r.marks != nil {
		return false
	}
	const enoughRows = 5000
	r.marks = make([]mark, len(r.names))
	var inFile mark
	if again, err := r.reopen(); err == nil {
		defer again.Close()
		for rows := 0; (rows < enoughRows || inFile == unsure) && again.Next(); rows++ {
			for i := range min(len(r.marks), len(again.cells)) {
				r.marks[i] |= evidence(again.cells[i])
				inFile |= r.marks[i]
			}
		}
	}
	for i, inColumn := range r.marks {
		r.marks[i] = settle(r.options.Decimal, inColumn, inFile, usualMark(r.delimiter))
	}
	return true
}
