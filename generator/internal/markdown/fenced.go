package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Containers between fences: Docusaurus' :::note Title, MyST's :::{note} and PyMdown's /// note | Title.

var (
	colonLine = lazily(`^(:{3,}) *(?:\{([\w-]+)\}|([\w-]+))(?:\[(.*)\]|\s+"(.*)"|\s+(.*))?$`)
	slashLine = lazily(`^(/{3,}) *([\w-]+) *(?:\| *(.*))?$`)
	// An option is ":open:" in MyST, and indented YAML in PyMdown.
	optionLine = map[byte]pattern{
		':': lazily(`^\s*:([\w-]+):(?: +(.*))?\s*$`),
		'/': lazily(`^ {4,}([\w-]+):(?: +(.*))?\s*$`),
	}
)

// A group is a container that adds nothing to its content.
type group struct{ container }

type fencedParser struct{}

func (fencedParser) Trigger() []byte             { return []byte{':', '/'} }
func (fencedParser) CanInterruptParagraph() bool { return true }
func (fencedParser) CanAcceptIndentedLine() bool { return false }

func (fencedParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, start := openingLine(parent, reader, pc)
	var fence, name string
	var title []byte
	if parts := slashLine().FindSubmatch(line[start:]); parts != nil {
		fence, name, title = string(parts[1]), string(parts[2]), parts[3]
	} else if parts := colonLine().FindSubmatch(line[start:]); parts != nil {
		fence, name, title = string(parts[1]), string(parts[2])+string(parts[3]), slices.Concat(parts[4:]...)
	} else {
		return nil, parser.NoChildren
	}
	// The author's own kind needs a closing fence, and no space after colons: "::: name" is mkdocstrings' syntax.
	_, segment := reader.PeekLine()
	isOwn := (fence[0] == '/' || bytes.HasPrefix(line[start:], []byte(fence+name))) && bytes.Contains(reader.Source()[segment.Stop:], []byte(fence[:3]))
	node, hasLabel := newFenced(strings.ToLower(name), string(title), isOwn)
	if node == nil {
		return nil, parser.NoChildren
	}
	if hasLabel && len(title) > 0 {
		from := bytes.LastIndex(line, title)
		addLabel(node, reader, from, from+len(title))
	}
	node.base().fence, node.base().takesOptions = fence, true
	return parsingOf(pc).open(node, reader)
}

// newFenced gives the container of that name, or nil, and tells whether its argument is its title.
func newFenced(name, argument string, isOwn bool) (node containerNode, hasLabel bool) {
	switch name {
	case "tab", "tab-item":
		if argument == "" {
			return nil, false
		}
		return &tab{}, true
	case "caption", "figure-caption", "table-caption":
		return &caption{above: strings.HasPrefix(argument, "<")}, false
	case "tab-set", "html", "define":
		return &group{}, false
	}
	if tones[name] == "" && !isOwn {
		return nil, false
	}
	return &admonition{name: name, folds: tones[name] == "plain"}, true
}

func (fencedParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	c := node.(containerNode).base()
	line, _ := reader.PeekLine()
	if c.takesOptions {
		if parts := optionLine[c.fence[0]]().FindSubmatch(line); parts != nil {
			setOption(node, string(parts[1]), strings.ToLower(strings.Trim(string(parts[2]), `"' `)))
			reader.AdvanceToEOL()
			return parser.Continue | parser.HasChildren
		}
		c.takesOptions = false
	}
	if fence := bytes.TrimSpace(line); c.endsAt(fence) && !isInCode(pc) && innermostEndingAt(fence, pc) == node {
		c.closed = true
		reader.AdvanceToEOL()
		return parser.Close
	}
	skipIndent(reader, c.indent)
	return parser.Continue | parser.HasChildren
}

func (c *container) endsAt(line []byte) bool {
	return c.fence != "" && bytes.HasPrefix(line, []byte(c.fence)) && len(bytes.Trim(line, c.fence[:1])) == 0
}

func innermostEndingAt(line []byte, pc parser.Context) ast.Node {
	for _, block := range slices.Backward(pc.OpenedBlocks()) {
		if node, ok := block.Node.(containerNode); ok && node.base().endsAt(line) {
			return node
		}
	}
	return nil
}

func setOption(node ast.Node, key, value string) {
	isSet := value != "false"
	switch node := node.(type) {
	case *admonition:
		if key == "open" {
			node.isOpen = isSet
		} else if key == "type" && value != "" || key == "class" && tones[value] != "" {
			node.name = value
		}
	case *tab:
		node.startsRow = node.startsRow || key == "new" && isSet
		node.selected = node.selected || (key == "select" || key == "selected") && isSet
	}
}

func (fencedParser) Close(node ast.Node, _ text.Reader, pc parser.Context) {
	if c := node.(containerNode).base(); !c.closed {
		limitsOf(pc).exceed(node.Pos(), "this block is never closed, so it holds all that follows; end it with a line of %s", c.fence)
	}
}
