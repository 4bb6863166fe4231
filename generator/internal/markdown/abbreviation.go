package markdown

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// A line such as *[MFU]: Model FLOPs utilisation explains that word wherever the page uses it.

const maxAbbreviations = 1000

var abbreviationLine = lazily(`^\*\[([^\]\\]{1,80})\] ?:\s*(.*)$`)

type abbreviationParser struct{}

func (abbreviationParser) Trigger() []byte                             { return []byte{'*'} }
func (abbreviationParser) CanInterruptParagraph() bool                 { return true }
func (abbreviationParser) CanAcceptIndentedLine() bool                 { return false }
func (abbreviationParser) Close(ast.Node, text.Reader, parser.Context) {}

func (abbreviationParser) Continue(ast.Node, text.Reader, parser.Context) parser.State {
	return parser.Close
}

func (abbreviationParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, start := openingLine(parent, reader, pc)
	parts, p := abbreviationLine().FindSubmatch(line[start:]), parsingOf(pc)
	if parts == nil || bytes.HasSuffix(line, []byte("*")) || len(p.abbreviations) >= maxAbbreviations { // *[1]: emphasis*
		return nil, parser.NoChildren
	}
	if p.abbreviations == nil {
		p.abbreviations = map[string]string{}
	}
	p.abbreviations[string(parts[1])] = string(parts[2])
	reader.AdvanceToEOL()
	return &extensionBlock{}, parser.NoChildren
}

// A glossary finds the abbreviations of one page in its text.
type glossary struct {
	byFirstByte [256][]string // longest first
	repeated    int
}

func newGlossary(abbreviations map[string]string) *glossary {
	if abbreviations == nil {
		return nil
	}
	g := new(glossary)
	for _, word := range slices.SortedFunc(maps.Keys(abbreviations), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		g.byFirstByte[word[0]] = append(g.byFirstByte[word[0]], word)
	}
	return g
}

// prose writes text with its abbreviations explained.
func (r *renderer) prose(text []byte) {
	written := 0
	for i := 0; r.glossary != nil && i < len(text) && r.glossary.repeated < maxRepeated; i++ {
		if i < written || i > 0 && isWordCharacter(text[i-1]) {
			continue
		}
		for _, word := range r.glossary.byFirstByte[text[i]] {
			if end := i + len(word); end <= len(text) && string(text[i:end]) == word && !isWordCharacter(byteAt(text, end)) {
				r.text(text[written:i])
				r.write("<abbr")
				r.attribute("title", r.abbreviations[word])
				r.write(">")
				r.text(text[i:end])
				r.write("</abbr>")
				written = end
				r.glossary.repeated += len(r.abbreviations[word])
				break
			}
		}
	}
	r.text(text[written:])
}
