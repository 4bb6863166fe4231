package logs

import (
	"bytes"
	"errors"
	"io"
)

// A longer line is read in parts.
const bufferBytes = 256 << 10

// eachLine calls take with every line and its number, without its colour codes. Each update of a
// progress bar is a line. Ended is false for a last line that has no line end. Take may change the line.
func eachLine(from io.Reader, take func(line []byte, number int, ended bool)) error {
	buffer, held, number := make([]byte, bufferBytes), 0, 1
	for {
		n, err := from.Read(buffer[held:])
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		text := buffer[:held+n]
		end := held + bytes.LastIndexAny(text[held:], "\r\n") + 1
		switch {
		case end > held:
		case len(text) == len(buffer):
			end = len(text)
		default:
			end = 0
		}
		number = split(text[:end], number, take)
		if held = copy(buffer, text[end:]); err != nil {
			// A file system may show zeros where another machine is still writing.
			if last := bytes.TrimRight(buffer[:held], "\x00"); len(last) > 0 {
				take(withoutEscapes(last), number, false)
			}
			return nil
		}
	}
}

func split(text []byte, number int, take func(line []byte, number int, ended bool)) int {
	if bytes.IndexByte(text, noBreakSpace[1]) >= 0 { // as in a log that was copied from a web page
		text = bytes.ReplaceAll(text, []byte(noBreakSpace), []byte(" "))
	}
	hasReturns, hasEscapes := bytes.IndexByte(text, '\r') >= 0, bytes.IndexByte(text, escape) >= 0
	for len(text) > 0 {
		line, isWhole := text, false
		if end := bytes.IndexByte(text, '\n'); end >= 0 {
			line, text, isWhole = text[:end], text[end+1:], true
		} else {
			text = nil
		}
		if hasEscapes {
			line = withoutEscapes(line)
		}
		if hasReturns {
			for update := range bytes.SplitSeq(line, []byte{'\r'}) {
				take(update, number, true)
			}
		} else {
			take(line, number, true)
		}
		if isWhole {
			number++
		}
	}
	return number
}

const escape, noBreakSpace = '\x1b', "\u00a0"

// withoutEscapes removes a terminal's control sequences in place. A regular expression would take
// ten times as long as all the rest of the reading.
func withoutEscapes(line []byte) []byte {
	kept := bytes.IndexByte(line, escape)
	if kept < 0 {
		return line
	}
	for at := kept; at < len(line); at++ {
		if line[at] != escape {
			line[kept], kept = line[at], kept+1
		} else if at+1 < len(line) && line[at+1] == '[' {
			for at += 2; at < len(line) && line[at] >= ' ' && line[at] < '@'; {
				at++
			}
		}
	}
	return line[:kept]
}
