package markdown

import (
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// A tab is one of a row of === "Name" blocks. ===! starts a new row, and ===+ is shown first.
type tab struct {
	container
	startsRow, selected bool
}

var tabLine = lazily(`^===([!+]{0,2})\s+(?:"(.*)"|'(.*)')$`)

type tabParser struct{ indentedBody }

func (tabParser) Trigger() []byte { return []byte{'='} }

func (tabParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, start := openingLine(parent, reader, pc)
	parts := tabLine().FindSubmatch(line[start:])
	if parts == nil {
		return nil, parser.NoChildren
	}
	flags, end := string(parts[1]), len(line)-1
	node := &tab{startsRow: strings.Contains(flags, "!"), selected: strings.Contains(flags, "+")}
	addLabel(node, reader, end-len(parts[2])-len(parts[3]), end)
	return parsingOf(pc).open(node, reader)
}

// tabs writes a row as radio buttons, which work without scripts, and gives its last tab.
func (r *renderer) tabs(first *tab) ast.Node {
	row := []*tab{first}
	for next, ok := first.NextSibling().(*tab); ok && !next.startsRow; next, ok = next.NextSibling().(*tab) {
		row = append(row, next)
	}
	selected := max(0, slices.IndexFunc(row, func(t *tab) bool { return t.selected }))
	name := r.ownID("tabs")
	r.body.IsExtended = true
	r.write(`<div class="tabs">`, "\n")
	for i, t := range row {
		id := name + ":" + strconv.Itoa(i+1)
		r.write(`<input type="radio" name="`, name, `" id="`, id, `"`)
		if i == selected {
			r.write(" checked")
		}
		r.wrap(`><label for="`+id+`">`, labelOf(t), `</label><div class="tab"`)
		// A link may name a tab as it names a heading.
		if id := slug(r.typedText(labelOf(t))); r.named[id] == nil && r.claim(id) {
			r.attribute("id", id)
		}
		r.wrap(">\n", t, "</div>\n")
	}
	r.write("</div>\n")
	return row[len(row)-1]
}
