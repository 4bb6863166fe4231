package markdown

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"
)

// A markdownElement is HTML whose content is Markdown, such as <div class="grid cards" markdown>.
type markdownElement struct {
	container
	name     string
	tag      text.Segment
	isPhrase bool // its text gets no paragraphs
	depth    int  // how many elements of its name are open
}

const markdownAttribute = "markdown"

// phraseHolders are the elements that Python-Markdown fills with text, not with paragraphs.
var phraseHolders = strings.Fields("p h1 h2 h3 h4 h5 h6 li dd dt td th legend address summary figcaption caption")

// Python-Markdown sees HTML blocks only at the left margin. So in the indented body of a container, the content of
// textHolders is Markdown even without the attribute. The content of titleHolders is Markdown in any container.
var (
	titleHolders = strings.Fields("summary figcaption")
	textHolders  = append(strings.Fields("p div center details figure"), titleHolders...)
)

func impliedHolders(parent ast.Node) []string {
	if element, ok := parent.(*markdownElement); ok && !isInContainer(element.Parent()) {
		return titleHolders
	} else if isInContainer(parent) {
		return textHolders
	}
	return nil
}

// scanMarkdownTag reads the start tag that a line begins with, if its content is Markdown.
func scanMarkdownTag(line []byte, implied []string) *markdownElement {
	if implied == nil && !bytes.Contains(line, []byte(markdownAttribute)) {
		return nil
	}
	tokens := html.NewTokenizer(bytes.NewReader(line))
	if tokens.Next() != html.StartTagToken {
		return nil
	}
	size, token := len(tokens.Raw()), tokens.Token()
	name, mode := token.Data, valueOf(token.Attr, markdownAttribute)
	isMarked := slices.ContainsFunc(token.Attr, func(a html.Attribute) bool { return a.Key == markdownAttribute })
	isInline := slices.Contains(phraseElements, name)
	if !isMarked && !slices.Contains(implied, name) || mode == "0" || isInline && !util.IsBlank(line[size:]) ||
		name == "pre" || slices.Contains(opaqueElements, name) || slices.Contains(voidElements, name) {
		return nil
	}
	return &markdownElement{
		container: container{bodyIndent: math.MaxInt}, name: name, tag: text.NewSegment(0, size),
		isPhrase: mode == "span" || mode != "block" && (isInline || slices.Contains(phraseHolders, name)),
	}
}

type elementParser struct{}

func (elementParser) Trigger() []byte                             { return []byte{'<'} }
func (elementParser) CanInterruptParagraph() bool                 { return true }
func (elementParser) CanAcceptIndentedLine() bool                 { return true }
func (elementParser) Close(ast.Node, text.Reader, parser.Context) {}

func (elementParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, start := openingLine(parent, reader, pc)
	node := scanMarkdownTag(line[start:], impliedHolders(parent))
	if node == nil {
		return nil, parser.NoChildren
	}
	_, segment := reader.PeekLine()
	size, offset := node.tag.Len(), segment.Start-segment.Padding+start
	node.tag, node.depth = text.NewSegment(offset, offset+size), depthChange(line, node.name)
	parsingOf(pc).isMkDocs = true
	rest := bytes.TrimLeft(line[start+size:], " \t")
	reader.Advance(len(line) - len(rest))
	if node.isPhrase && node.depth <= 0 { // all on one line, where "1. Set up" is not a list
		addLabel(node, reader, 0, len(rest))
		reader.AdvanceToEOL()
		return node, parser.NoChildren
	}
	return node, parser.HasChildren
}

// Continue takes from each line the least indentation seen so far, so that indented content is not code.
func (elementParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	e := node.(*markdownElement)
	if e.depth <= 0 {
		return parser.Close
	}
	line, _ := reader.PeekLine()
	if !util.IsBlank(line) && !isInCode(pc) {
		e.depth += depthChange(line, e.name)
		if e.depth <= 0 && strings.EqualFold(string(bytes.TrimSpace(line)), "</"+e.name+">") {
			e.closed = true
			reader.AdvanceToEOL()
			return parser.Close
		}
		e.bodyIndent = min(e.bodyIndent, indentOf(reader))
	}
	skipIndent(reader, e.bodyIndent)
	return parser.Continue | parser.HasChildren
}

// markdownElement shares the open elements of its parent, so that its content may be rows or items.
func (r *renderer) markdownElement(node *markdownElement) {
	r.body.IsExtended = true
	r.rawHTML([]text.Segment{node.tag})
	depth := len(r.open)
	isOpen := depth > r.floor && r.open[depth-1].name == node.name && r.open[depth-1].offset == node.tag.Start
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if _, isLabel := child.(*label); isLabel || node.isPhrase && child.Kind() == ast.KindParagraph {
			r.children(child)
			r.text([]byte("\n"))
		} else {
			child = r.node(child)
		}
		r.closeEnded()
	}
	if isOpen && len(r.open) >= depth && r.open[depth-1].offset == node.tag.Start {
		r.closeDownTo(depth - 1)
	} else if _, harmless := allowedAttributes[node.name]; !harmless && node.closed {
		r.endTag(node.name)
	}
}
