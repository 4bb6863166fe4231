package network

import (
	"bytes"
	"io"
	"runtime"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/shardbook/shardbook/analyses/engine"
	model "github.com/shardbook/shardbook/analyses/network"
)

// splitBytes is the size from which a CSV file is read in two halves at once.
const splitBytes = 4 << 20

// readLargeCSV gives what readCSV gives, sooner. If anything is unusual, such as an error, it reads
// the file again from the start, so that line numbers and decimal marks are those of the whole file.
func readLargeCSV(files engine.Files, name, decimal string) (*profile, error) {
	if first, second := halvesOf(files, name); first != nil {
		var later *profile
		var laterErr error
		var group sync.WaitGroup
		group.Go(func() {
			defer func() { _ = recover() }() // the second reading meets the same panic, where it can be caught
			later, laterErr = readCSV(second, name, decimal)
		})
		read, err := readCSV(first, name, decimal)
		group.Wait()
		if err == nil && laterErr == nil && later != nil && first.opened == 1 && second.opened == 1 && joinHalves(read, later) {
			return read, nil
		}
	}
	return readCSV(files, name, decimal)
}

// joinHalves adds the second half, whose first row must be its copy of the file's first row.
func joinHalves(read, later *profile) bool {
	read.Summaries += later.Summaries
	var first model.Transfer
	for first = range read.exact.All() {
		break
	}
	isCopy := true
	for transfer := range later.exact.All() {
		if isCopy && transfer != first || !isCopy && read.exact.Add(transfer) != nil {
			return false
		}
		isCopy = false
	}
	return true
}

// A half shows a range of a file, after some lines, as if that were the whole file.
type half struct {
	engine.Files
	lines    []byte
	from, to int64
	opened   int // more than once if the reader had to look for a decimal mark
}

// halvesOf gives nil unless the file is large, and starts with one line of headings and then a row of data.
func halvesOf(files engine.Files, name string) (first, second *half) {
	if runtime.GOMAXPROCS(0) < 2 {
		return nil, nil
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, nil
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size < splitBytes {
		return nil, nil
	}
	start, middle := plainLinesAt(file, 0), plainLinesAt(file, size/2)
	if len(start) < 3 || len(middle) < 2 || !bytes.ContainsFunc(start[0], unicode.IsLetter) || bytes.IndexFunc(start[1], unicode.IsDigit) != 0 {
		return nil, nil
	}
	cut := size/2 + int64(len(middle[0]))
	return &half{Files: files, to: cut}, &half{Files: files, lines: bytes.Join(start[:2], nil), from: cut, to: size}
}

// plainLinesAt gives some lines from an offset, or nil if they may be quoted, compressed or UTF-16.
func plainLinesAt(file io.ReadSeeker, offset int64) [][]byte {
	text := make([]byte, 4096)
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil
	}
	if _, err := io.ReadFull(file, text); err != nil || bytes.ContainsAny(text, "\"\x00\x1f") || !utf8.Valid(text) {
		return nil
	}
	return bytes.SplitAfter(text, []byte("\n"))
}

// Open implements engine.Files.
func (h *half) Open(name string) (io.ReadSeekCloser, error) {
	file, err := h.Files.Open(name)
	if err != nil {
		return nil, err
	}
	h.opened++
	return struct {
		io.ReadSeeker
		io.Closer
	}{io.NewSectionReader(openHalf{h, file}, 0, int64(len(h.lines))+h.to-h.from), file}, nil
}

type openHalf struct {
	*half
	file io.ReadSeeker
}

func (h openHalf) ReadAt(p []byte, offset int64) (int, error) {
	n := copy(p, h.lines[min(offset, int64(len(h.lines))):])
	if _, err := h.file.Seek(h.from+max(0, offset-int64(len(h.lines))), io.SeekStart); err != nil {
		return n, err
	}
	more, err := io.ReadFull(h.file, p[n:])
	return n + more, err
}
