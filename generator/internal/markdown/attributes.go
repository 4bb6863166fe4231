package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"
)

// An attributeList is Python-Markdown's { #id .class key=value }. It belongs to the link, image,
// code or emphasis just before it, or to the heading, cell or paragraph that it ends.
type attributeList struct {
	extensionInline
	attributes []html.Attribute
	typed      []byte
	ofBlock    bool
}

const (
	maxAttributeList = 1000 // bytes
	listAttribute    = "list"
)

var (
	attributeToken = lazily(`^[ \t,]*(?:([#.])([^\s{}"'=,]+)|([A-Za-z][\w-]*)(?:=("[^"]*"|'[^']*'|[^\s{}"']+))?)`)
	validID        = lazily(`^[\pL\pN_-][\pL\pN\pM_.:-]*$`)
	validClass     = lazily(`^[\pL_][\pL\pN_.-]*$`)
)

// scanAttributes reads attributes for as long as there are any, and gives the text after them.
func scanAttributes(text []byte) (attributes []html.Attribute, rest []byte) {
	var classes []string
	for parts := attributeToken().FindSubmatch(text); parts != nil; parts = attributeToken().FindSubmatch(text) {
		sign, key, value := string(parts[1]), strings.ToLower(string(parts[3])), string(parts[2])+strings.TrimSuffix(string(parts[4]), ",")
		if value != "" && (value[0] == '"' || value[0] == '\'') {
			value = html.UnescapeString(value[1 : len(value)-1])
		}
		if sign == "#" {
			key = "id"
		}
		if key == "id" && !validID().MatchString(value) || sign == "." && !validClass().MatchString(value) {
			break
		}
		if sign == "." || key == "class" {
			classes = append(classes, strings.ReplaceAll(value, ".", " "))
		} else {
			attributes = append(attributes, html.Attribute{Key: key, Val: value})
		}
		text = text[len(parts[0]):]
	}
	if classes != nil {
		attributes = append(attributes, html.Attribute{Key: "class", Val: strings.Join(classes, " ")})
	}
	return attributes, bytes.TrimLeft(text, " \t")
}

func valueOf(attributes []html.Attribute, key string) string {
	if i := slices.IndexFunc(attributes, func(a html.Attribute) bool { return a.Key == key }); i >= 0 {
		return attributes[i].Val
	}
	return ""
}

func (l *attributeList) get(key string) string {
	if l == nil {
		return ""
	}
	return valueOf(l.attributes, key)
}

// isUnmistakable distinguishes an attribute list from braces in prose, such as {a, b} or {tp=8}. A list has an id, a class
// or an HTML attribute.
func (l *attributeList) isUnmistakable() bool {
	return slices.ContainsFunc(l.attributes, func(a html.Attribute) bool {
		return strings.HasPrefix(a.Key, "data-") || a.Key == "download" || a.Val != "" && slices.Contains([]string{"id", "class", "style", "title", "align"}, a.Key)
	})
}

type attributeParser struct{}

func (attributeParser) Trigger() []byte { return []byte{'{'} }

func (attributeParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	window := line[:min(len(line), maxAttributeList)]
	if bytes.IndexByte(window, '}') < 0 {
		return nil
	}
	attributes, rest := scanAttributes(bytes.TrimPrefix(window[1:], []byte(":")))
	if attributes == nil || byteAt(rest, 0) != '}' {
		return nil
	}
	list := &attributeList{attributes: attributes, typed: line[:len(window)-len(rest)+1]}
	if !list.fitsAfter(parent.LastChild()) {
		if !list.isUnmistakable() || !util.IsBlank(line[len(list.typed):]) || !mayEnd(parent, segment) {
			return nil
		}
		list.ofBlock = true
		parent.SetAttributeString(listAttribute, list)
		if before, isText := parent.LastChild().(*ast.Text); isText {
			before.Segment = before.Segment.TrimRightSpace(block.Source())
			before.SetSoftLineBreak(false)
		}
	}
	parsingOf(pc).isMkDocs = true
	if id := list.get("id"); id != "" {
		parsingOf(pc).name(id, parent)
	}
	block.Advance(len(list.typed))
	return list
}

func (l *attributeList) fitsAfter(node ast.Node) bool {
	switch node.(type) {
	case *ast.Link, *ast.Image, *ast.AutoLink, *symbol:
		return l.isUnmistakable() || bytes.IndexByte(l.typed, '=') >= 0
	case *ast.CodeSpan, *parser.Delimiter:
		return l.isUnmistakable()
	}
	return false
}

// mayEnd reports whether an attribute list at the end of a line belongs to its block. A paragraph's list must be alone
// on the last line.
func mayEnd(block ast.Node, rest text.Segment) bool {
	last := block.Lines().At(block.Lines().Len() - 1)
	return rest.Stop == last.Stop && (rest.Start == last.Start || block.Kind() == ast.KindHeading || block.Kind() == gfm.KindTableCell || isTerms(block))
}

// name notes an id that the author chose, and the block that has it, so that no heading takes it by chance.
func (p *parsing) name(id string, block ast.Node) {
	if p.named == nil {
		p.named = map[string]ast.Node{}
	}
	if p.named[id] == nil {
		p.named[id] = block
	}
}

func listAfter(node ast.Node) *attributeList {
	if list, ok := node.NextSibling().(*attributeList); ok && !list.ofBlock {
		return list
	}
	return nil
}

func listOfBlock(node ast.Node) *attributeList {
	attribute, _ := node.AttributeString(listAttribute)
	list, _ := attribute.(*attributeList)
	return list
}

// listed writes a list, which may be nil, through the sanitiser. It gives the keys that it has.
func (r *renderer) listed(element string, list *attributeList) map[string]bool {
	if list == nil {
		return nil
	}
	r.body.IsExtended = r.body.IsExtended || element == "img" || list.get("class") != ""
	// The data attributes are hints for MkDocs' own scripts.
	attributes := slices.DeleteFunc(slices.Clone(list.attributes), func(a html.Attribute) bool {
		return !r.options.UnsafeHTML && strings.HasPrefix(a.Key, "data-")
	})
	if element == "img" && !r.options.UnsafeHTML {
		attributes = withPlainWidth(attributes)
	}
	return r.htmlAttributes(element, attributes, list.Pos())
}

var plainWidth = lazily(`^width:(?:(\d+%)|(\d+)px)$`)

// withPlainWidth takes an image's width out of its style, which is not allowed. The height follows from the width.
func withPlainWidth(attributes []html.Attribute) []html.Attribute {
	style := slices.IndexFunc(attributes, func(a html.Attribute) bool { return a.Key == "style" })
	if style < 0 {
		return attributes
	}
	width, hasOthers := "", false
	for declaration := range strings.SplitSeq(strings.ReplaceAll(attributes[style].Val, " ", ""), ";") {
		if parts := plainWidth().FindStringSubmatch(declaration); parts != nil {
			width = parts[1] + parts[2]
		} else if declaration != "" && !strings.HasPrefix(declaration, "height:") {
			hasOthers = true
		}
	}
	if width == "" {
		return attributes
	}
	if !hasOthers {
		attributes = slices.Delete(attributes, style, style+1)
	}
	return append(attributes, html.Attribute{Key: "width", Val: width})
}

// startElement writes a start tag that has only the attributes of a list, which may be nil.
func (r *renderer) startElement(element string, list *attributeList) {
	r.write("<", element)
	r.listed(element, list)
	r.write(">")
}

// strayList shows as typed a list that follows a mark which opened no emphasis.
func (r *renderer) strayList(list *attributeList) {
	if before := list.PreviousSibling(); !list.ofBlock && (before == nil || before.Kind() == ast.KindText) {
		r.text(list.typed)
	}
}

// isAnchor recognises [](){ #id }, which only gives an id to a position.
func isAnchor(node ast.Node) bool {
	link, ok := node.(*ast.Link)
	return ok && len(link.Destination) == 0 && !link.HasChildren() && listAfter(link) != nil
}

func (d *Document) hasOnlyAnchors(paragraph ast.Node) bool {
	for node := paragraph.FirstChild(); node != nil; node = node.NextSibling() {
		if piece, isText := node.(*ast.Text); isAnchor(node) {
			node = node.NextSibling()
		} else if !isText || !util.IsBlank(d.textOf(piece)) || node.PreviousSibling() == nil {
			return false
		}
	}
	return paragraph.HasChildren()
}
