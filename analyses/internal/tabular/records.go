package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/shardbook/shardbook/analyses/diag"
)

// records splits text into rows of trimmed cells. Unlike encoding/csv it allocates nothing per row, takes any line
// end, and keeps a stray quote inside a cell as text.
type records struct {
	file      string
	lines     *bufio.Scanner
	delimiter byte
	linesRead int

	line  int      // where the current row starts
	cells [][]byte // valid until the next row
	err   error

	unquoted []byte
	ends     []int
}

func newRecords(file string, text io.Reader, delimiter byte, bufferSize int) *records {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, bufferSize), MaxRowBytes)
	lines.Split(splitLines)
	return &records{file: file, lines: lines, delimiter: delimiter}
}

// splitLines ends a line at LF, CR or CRLF. It looks through a window at a time, so that a file
// with only one of the two characters is not searched to its end for the other on every line.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	const windowSize = 512
	for start := 0; start < len(data); start += windowSize {
		window := data[start:min(start+windowSize, len(data))]
		lf := bytes.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		cr := bytes.IndexByte(window, '\r')
		switch end := start + cr; {
		case cr < 0 && lf >= 0:
			return start + lf + 1, data[:start+lf], nil
		case cr < 0:
		case end+1 < len(data) && data[end+1] == '\n':
			return end + 2, data[:end], nil
		case end+1 < len(data) || atEOF:
			return end + 1, data[:end], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func (r *records) nextLine() ([]byte, bool) {
	if r.lines.Scan() {
		r.linesRead++
		return r.lines.Bytes(), true
	}
	if r.err = r.lines.Err(); errors.Is(r.err, bufio.ErrTooLong) {
		r.err = diag.At(r.file, r.linesRead+1, "this line is longer than %d MiB, the limit for a row", MaxRowBytes>>20)
	}
	return nil, false
}

// next moves to the next row that has something in it.
func (r *records) next() bool {
	for r.err == nil {
		line, ok := r.nextLine()
		if !ok {
			break
		}
		r.line, r.cells = r.linesRead, r.cells[:0]
		if bytes.IndexByte(line, '"') < 0 {
			r.splitPlain(line)
		} else {
			r.splitQuoted(line)
		}
		if len(r.cells) > MaxColumns {
			r.err = r.tooWide()
		}
		if r.err == nil && extent(r.cells) > 0 {
			return true
		}
	}
	return false
}

func (r *records) tooWide() error {
	return diag.At(r.file, r.line, "this row has more than %d columns, which is the limit", MaxColumns)
}

func (r *records) splitPlain(line []byte) {
	cells, start := r.cells, 0
	for i, c := range line { // cells are too short for IndexByte to be faster
		if c == r.delimiter {
			if cells, start = append(cells, trim(line[start:i])), i+1; len(cells) > MaxColumns {
				break
			}
		}
	}
	r.cells = append(cells, trim(line[start:]))
}

func (r *records) splitQuoted(line []byte) {
	r.unquoted, r.ends = r.unquoted[:0], r.ends[:0]
	for more := true; more && r.err == nil && len(r.ends) <= MaxColumns; {
		for len(line) > 0 && line[0] == ' ' {
			line = line[1:]
		}
		if len(line) > 0 && line[0] == '"' {
			line = r.readQuoted(line[1:])
		}
		end := bytes.IndexByte(line, r.delimiter)
		if more = end >= 0; more {
			r.unquoted, line = append(r.unquoted, line[:end]...), line[end+1:]
		} else {
			r.unquoted = append(r.unquoted, line...)
		}
		r.ends = append(r.ends, len(r.unquoted))
	}
	start := 0
	for _, end := range r.ends {
		r.cells, start = append(r.cells, trim(r.unquoted[start:end])), end
	}
}

// readQuoted copies up to the closing quote, over line ends, and returns the rest of that line.
func (r *records) readQuoted(line []byte) []byte {
	for opened := r.linesRead; ; {
		end := bytes.IndexByte(line, '"')
		switch {
		case end < 0:
			r.unquoted = append(append(r.unquoted, line...), '\n')
			var ok bool
			if line, ok = r.nextLine(); ok && len(r.unquoted) <= MaxRowBytes {
				continue
			}
		case end+1 < len(line) && line[end+1] == '"':
			r.unquoted, line = append(r.unquoted, line[:end+1]...), line[end+2:]
			continue
		default:
			r.unquoted, line = append(r.unquoted, line[:end]...), line[end+1:]
			// A stray quote that the next quoted cell happens to close would swallow the rows between.
			if rest := bytes.TrimLeft(line, " "); opened == r.linesRead || len(rest) == 0 || rest[0] == r.delimiter {
				return line
			}
		}
		if r.err == nil {
			r.err = diag.At(r.file, opened, `a quote opens on this line and never closes; close it, and write a quote inside a cell as ""`)
		}
		return nil
	}
}

func trim(cell []byte) []byte {
	if n := len(cell); n == 0 || cell[0]-'!' <= '~'-'!' && cell[n-1]-'!' <= '~'-'!' {
		return cell
	}
	return bytes.Trim(bytes.TrimSpace(cell), "\ufeff\u200b\x1a")
}

// extent counts cells up to the last one that is not empty.
func extent(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}
