package formats

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"unicode/utf8"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
)

// PartBytes is the size of the parts in which ReadParts reads a large table.
const PartBytes = 4 << 20

// ReadParts is Read for an engine that takes a table's rows one by one. A large delimited table
// comes in parts, so that it is never in memory whole, and the next part is parsed while the
// caller works on this one. A part is valid until the next one is asked for. Any other file comes
// as one part. In.Content is not used.
func ReadParts(in Input, source io.Reader) iter.Seq2[*File, error] {
	return func(yield func(*File, error) bool) {
		type part struct {
			file *File
			err  error
		}
		parts, stop := make(chan part), make(chan struct{})
		var cause any
		go func() {
			defer close(parts)
			defer func() { cause = recover() }()
			splitAndRead(in, source, func(file *File, err error) bool {
				select {
				case parts <- part{file, err}:
					return err == nil
				case <-stop:
					return false
				}
			})
		}()
		defer func() {
			close(stop)
			for open := true; open; { // waits until the source is no longer read
				_, open = <-parts
			}
			if cause != nil {
				panic(cause)
			}
		}()
		for next := range parts {
			if !yield(next.file, next.err) {
				return
			}
		}
	}
}

func splitAndRead(in Input, source io.Reader, take func(*File, error) bool) {
	text := &bytes.Buffer{}
	fill := func() (isLast bool, err error) {
		text.Grow(PartBytes + bytes.MinRead)
		n, err := text.ReadFrom(io.LimitReader(source, PartBytes))
		return n < PartBytes, err
	}
	isLast, err := fill()
	var header []byte
	if err == nil && !isLast {
		if header = headerOf(in, text.Bytes()); header == nil {
			_, err = text.ReadFrom(source)
			isLast = true
		}
	}
	var inUse *tabular.Table
	for ; err == nil; isLast, err = fill() {
		end := text.Len()
		if !isLast {
			if end = rowsEnd(text.Bytes()); end <= len(header) {
				continue
			}
		}
		in.Content = text.Bytes()[:end]
		file, readErr := Read(in)
		if readErr == nil {
			file.IsPart, in.Like = !isLast, cmp.Or(in.Like, file.Table)
		}
		if !take(file, readErr) || isLast {
			return
		}
		in.Spent, inUse = inUse, file.Table // by taking this part, the caller has given up the one before
		in.SkippedLines += bytes.Count(in.Content[len(header):], []byte("\n"))
		rest := bytes.Clone(text.Bytes()[end:])
		text.Truncate(len(header))
		text.Write(rest)
	}
	take(nil, err)
}

// headerOf gives the lines above the first row, if the text starts a table that can be read in parts.
func headerOf(in Input, text []byte) []byte {
	in.Content = text[:rowsEnd(text[:headBytes])]
	if !utf8.Valid(in.Content) || tabular.IsJSON(bytes.TrimPrefix(in.Content, []byte("\ufeff"))) {
		return nil
	}
	file, err := Read(in)
	if err != nil || file.Format.readTable != nil || file.Format.readLog != nil || file.Format == markdown || file.Table.Len() == 0 {
		return nil
	}
	_, first := file.Table.Place(0)
	end := 0
	for range first - 1 {
		end += bytes.IndexByte(text[end:], '\n') + 1
	}
	return text[:end:end]
}

// rowsEnd gives the end of the last line that does not end inside quotes, or 0.
func rowsEnd(text []byte) int {
	quotes := bytes.Count(text, []byte(`"`))
	for end := len(text); end > 0; {
		start := bytes.LastIndexByte(text[:end], '\n')
		if quotes -= bytes.Count(text[start+1:end], []byte(`"`)); quotes%2 == 0 {
			return start + 1
		}
		end = start
	}
	return 0
}
