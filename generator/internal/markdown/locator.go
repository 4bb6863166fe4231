package markdown

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/shardbook/shardbook/analyses/diag"
)

// A locator turns offsets into lines and columns. It counts from the last one it was asked for.
type locator struct {
	*Document
	offset, line, column int // line counts from 0, in the source with its includes
}

func (d *Document) newLocator() *locator {
	return &locator{Document: d, column: 1}
}

// locate gives a place in the page. That of included text is the line that includes it.
func (l *locator) locate(offset int) (line, column int) {
	offset = min(max(offset, 0), len(l.source))
	between, direction := l.source[min(offset, l.offset):max(offset, l.offset)], 1
	if offset < l.offset {
		direction = -1
	}
	if lines := bytes.Count(between, []byte("\n")); lines > 0 {
		l.line += direction * lines
		l.column = 1 + utf8.RuneCount(l.source[bytes.LastIndexByte(l.source[:offset], '\n')+1:offset])
	} else {
		l.column += direction * utf8.RuneCount(between)
	}
	l.offset = offset
	from := l.origin()
	if from.file != "" {
		return from.pageLine, 1
	}
	return from.pageLine, l.column
}

// origin tells where the line last located was written.
func (l *locator) origin() origin {
	if l.origins == nil {
		return origin{pageLine: l.options.FirstLine + l.line}
	}
	return l.origins[min(l.line, len(l.origins)-1)]
}

func (l *locator) errorAt(offset int, format string, args ...any) diag.Diagnostic {
	line, column := l.locate(offset)
	return diag.Diagnostic{Line: line, Column: column, Message: fmt.Sprintf(format, args...) + l.describe(l.origin())}
}

func (l *locator) warningAt(offset int, format string, args ...any) diag.Diagnostic {
	return l.errorAt(offset, format, args...).AsWarning()
}
