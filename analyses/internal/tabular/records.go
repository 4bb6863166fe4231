package tabular

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"

	"github.com/shardbook/shardbook/analyses/diag"
)

// records splits text into rows of trimmed cells. Unlike encoding/csv it allocates nothing per row, takes any line
// end, and keeps a stray quote inside a cell as text.
type records struct {
	file      string
	blocks    *bufio.Scanner
	block     []byte // whole lines that are not read yet
	delimiter byte
	linesRead int

	line  int      // where the current row starts
	cells [][]byte // valid until the next row
	err   error

	unquoted []byte
	ends     []int
}

func newRecords(file string, text io.Reader, delimiter byte, bufferSize int) *records {
	blocks := bufio.NewScanner(text)
	blocks.Buffer(make([]byte, bufferSize), MaxRowBytes)
	blocks.Split(wholeLines)
	return &records{file: file, blocks: blocks, delimiter: delimiter}
}

// wholeLines takes all the lines that are complete. A final CR may be half of a CRLF, so it ends none.
func wholeLines(data []byte, atEOF bool) (advance int, block []byte, err error) {
	end := len(data)
	if !atEOF {
		end = bytes.LastIndexAny(bytes.TrimSuffix(data, []byte("\r")), "\r\n") + 1
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// cutLine ends a line at LF, CR or CRLF. It looks through a window at a time, so that a file
// with only one of the two characters is not searched to its end for the other on every line.
func cutLine(block []byte) (line, rest []byte) {
	const windowSize = 512
	for start := 0; start < len(block); start += windowSize {
		window := block[start:min(start+windowSize, len(block))]
		lf := bytes.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
			return block[:start+cr], bytes.TrimPrefix(block[start+cr+1:], []byte("\n"))
		}
		if lf >= 0 {
			return block[:start+lf], block[start+lf+1:]
		}
	}
	return block, nil
}

// hasLines reads the next block if this one is used up.
func (r *records) hasLines() bool {
	if len(r.block) == 0 {
		if !r.blocks.Scan() {
			if r.err = r.blocks.Err(); errors.Is(r.err, bufio.ErrTooLong) {
				r.err = diag.At(r.file, r.linesRead+1, "this line is longer than %d MiB, the limit for a row", MaxRowBytes>>20)
			}
			return false
		}
		r.block = r.blocks.Bytes()
	}
	return true
}

func (r *records) nextLine() (line []byte, ok bool) {
	if !r.hasLines() {
		return nil, false
	}
	r.linesRead++
	line, r.block = cutLine(r.block)
	return line, true
}

// next moves to the next row that has something in it.
func (r *records) next() bool {
	for r.err == nil {
		if r.line = r.linesRead + 1; !r.splitPlain() {
			line, ok := r.nextLine()
			if !ok {
				break
			}
			r.splitAny(line)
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

// splitPlain is the quick way to read the next line, eight bytes at a time. It reads nothing and returns false if the
// line has a quote or a lone CR, or is the last of its block.
func (r *records) splitPlain() bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	block, cells, start := r.block, r.cells[:0], 0
	delimiters, seen := ones*uint64(r.delimiter), uint64(0) // a top bit is seen if a cell may need trimming
	for at := 0; at < len(block)-8; {
		eight := binary.LittleEndian.Uint64(block[at : at+8])
		others := eight ^ delimiters
		seen |= eight
		// The lowest mark is at the first delimiter or byte up to the quote.
		marks := ((others-ones)&^others | (eight-ones*('"'+1))&^eight) & tops
		if marks == 0 {
			at += 8
			continue
		}
		end := at + bits.TrailingZeros64(marks)/8
		at = end + 1
		switch c := block[end]; {
		case c == r.delimiter && len(cells) <= MaxColumns:
			cells, start = append(cells, block[start:end]), at
		case c == '\n' || c == '\r' && block[at] == '\n':
			if c == '\r' {
				at++
			}
			r.cells, r.block = append(cells, block[start:end]), block[at:]
			r.linesRead++
			if seen&tops != 0 {
				r.trimCells()
			}
			return true
		case c == '\r' || c == '"' || c == r.delimiter:
			return false
		default:
			seen = tops
		}
	}
	return false
}

func (r *records) trimCells() {
	for i, cell := range r.cells {
		r.cells[i] = trim(cell)
	}
}

func (r *records) splitAny(line []byte) {
	r.cells = r.cells[:0]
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
