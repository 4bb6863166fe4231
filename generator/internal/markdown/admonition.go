package markdown

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// An admonition is a box such as !!! note "Title". With ??? it folds, and with ???+ it starts open.
type admonition struct {
	container
	name                    string // note, tip, or the author's own word
	untitled, folds, isOpen bool
}

// tones gives the look of each kind that MkDocs Material, Sphinx or Docusaurus has. Others look like a note.
var tones = func() map[string]string {
	tones := map[string]string{}
	for tone, names := range map[string]string{
		"note":      "note info todo seealso admonition",
		"abstract":  "abstract summary tldr",
		"tip":       "tip hint",
		"success":   "success check done",
		"important": "important",
		"question":  "question help faq",
		"warning":   "warning attention warn deprecated",
		"caution":   "caution danger error failure fail missing bug",
		"example":   "example",
		"quote":     "quote cite",
		"code":      "code console",
		"plain":     "details dropdown",
	} {
		for name := range strings.FieldsSeq(names) {
			tones[name] = tone
		}
	}
	return tones
}()

var (
	admonitionLine = lazily(`^(!!!|\?\?\?\+?) *([\pL\pN_][\pL\pN_-]*)?:?(?:\s+(.*))?$`)
	// modifiers are the words that may follow the kind without being a title.
	modifiers = []string{"inline", "end", "annotate"}
)

type admonitionParser struct{ indentedBody }

func (admonitionParser) Trigger() []byte { return []byte{'!', '?'} }

func (admonitionParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, start := openingLine(parent, reader, pc)
	parts := admonitionLine().FindSubmatch(line[start:])
	if parts == nil {
		return nil, parser.NoChildren
	}
	marker, rest := string(parts[1]), parts[3]
	node := &admonition{name: strings.ToLower(string(parts[2])), folds: marker != "!!!", isOpen: marker == "???+"}
	from, to := len(line)-len(rest), len(line)
	quote := bytes.IndexAny(rest, `"'`)
	isQuoted := quote >= 0 && quote < len(rest)-1 && rest[quote] == rest[len(rest)-1]
	switch {
	case isQuoted:
		from, to = from+quote+1, to-1
		node.untitled = from == to && !node.folds
	case node.name == "" || (tones[node.name] == "" || !areModifiers(rest)) && !isBodyBelow(reader, pc):
		return nil, parser.NoChildren // prose, such as "??? why is this slow"
	case areModifiers(rest):
		from = to
	}
	if from < to {
		addLabel(node, reader, from, to)
	}
	return parsingOf(pc).open(node, reader)
}

func areModifiers(words []byte) bool {
	return !slices.ContainsFunc(strings.Fields(string(words)), func(word string) bool { return !slices.Contains(modifiers, word) })
}

// isBodyBelow tells whether the next line with text is indented below the reader's.
func isBodyBelow(reader text.Reader, pc parser.Context) bool {
	_, segment := reader.PeekLine()
	for line := range bytes.Lines(reader.Source()[segment.Stop:]) {
		if !util.IsBlank(line) {
			width, _ := util.IndentWidth(line, 0)
			return width >= reader.LineOffset()+pc.BlockIndent()+2
		}
	}
	return false
}

func (r *renderer) admonition(node *admonition) {
	r.body.IsExtended = true
	box, title := "div", "p"
	if node.folds {
		box, title = "details", "summary"
	}
	name := cmp.Or(node.name, "details")
	r.write("<", box, ` class="alert alert-`, cmp.Or(tones[name], "note"), `"`)
	r.attribute("data-kind", name)
	if node.folds && node.isOpen {
		r.write(" open")
	}
	r.write(">")
	if !node.untitled {
		r.write("<", title, ` class="alert-title"><span>`)
		if written := labelOf(node); written != nil {
			r.children(written)
		} else {
			r.text([]byte(capitalized(name)))
		}
		r.write("</span></", title, ">")
	}
	r.wrap("\n", node, "</"+box+">\n")
}

func capitalized(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(first)) + word[size:]
}
