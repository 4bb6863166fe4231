package tabular

import (
	"bytes"
	"strings"
)

// partBytes is small enough for a part to stay in the processor's cache.
const partBytes = 256 << 10

// A Part reads some rows of a Reader, on any goroutine. Line numbers are those of the file.
type Part struct {
	*Reader
	whole *Reader
	text  []byte
}

// NewPart gives a part with no rows yet. The reader must have read its first row of data.
func (r *Reader) NewPart() *Part {
	own := *r
	own.records, own.summaries = newRecords(r.file, strings.NewReader(""), r.delimiter, 1), 0
	return &Part{Reader: &own, whole: r}
}

// Take moves the next rows of the whole to the part, in place of those that it had. It returns false at the end, and at
// the first row that may have several lines. The whole must read the rest itself.
// Where a part ends depends only on the text.
func (p *Part) Take() bool {
	whole := p.whole.records
	p.text, p.linesRead = p.text[:0], whole.linesRead
	for stopped := false; !stopped && len(p.text) < partBytes && whole.err == nil && whole.hasLines(); {
		_, rest := cutLine(whole.block[min(partBytes-len(p.text)-1, len(whole.block)):])
		lines := whole.block[:len(whole.block)-len(rest)]
		if quote := doubtfulQuote(lines, whole.delimiter); quote >= 0 {
			lines, stopped = lines[:bytes.LastIndexAny(lines[:quote], "\r\n")+1], true
		}
		p.text, whole.block = append(p.text, lines...), whole.block[len(lines):]
		whole.linesRead += countLineEnds(lines)
	}
	p.block = p.text
	return len(p.text) > 0
}

// doubtfulQuote finds a quote in the first line whose quotes do not all open a cell and close in that line, or gives -1.
func doubtfulQuote(lines []byte, delimiter byte) int {
	if bytes.IndexByte(lines, '"') < 0 {
		return -1
	}
	opened, before := -1, byte('\n')
	for at, c := range lines {
		switch {
		case c == '"' && opened >= 0:
			opened = -1
		case c == '"' && (before == delimiter || before == '\n' || before == '\r' || before == '"'): // the last is "" in a cell
			opened = at
		case c == '"':
			return at
		case opened >= 0 && (c == '\n' || c == '\r'):
			return opened
		}
		before = c
	}
	return opened
}

func countLineEnds(text []byte) int {
	ends := bytes.Count(text, []byte("\n"))
	if returns := bytes.Count(text, []byte("\r")); returns > 0 {
		ends += returns - bytes.Count(text, []byte("\r\n"))
	}
	return ends
}
