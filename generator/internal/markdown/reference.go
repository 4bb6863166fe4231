package markdown

import (
	"bytes"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// [text][id] and [id][], where the page does not define id, name an anchor anywhere in the site,
// as with MkDocs' autorefs. Only the site knows whether there is one, so both brackets are holes.

// A Lookup tells how a link names its target, and so what to do if there is none.
type Lookup uint8

// The kinds of lookup.
const (
	ByAddress   Lookup = iota // an ordinary link
	ByID                      // without a target, only its text is shown
	ByAPIName                 // the same, for a name such as torch.Tensor
	PerhapsByID               // it may be prose, such as [batch][seq]; without a target it stays as typed
)

const (
	referenceAttribute = "reference"
	maxLabelNodes      = 200
)

// A siteReference is what the parser learnt of such a link.
type siteReference struct {
	id, typedEnd string
	lookup       Lookup
}

var (
	referenceEnd = lazily("^\\]\\[(`?[\\pL_][\\pL\\pN_.:-]{0,200}`?)?\\]")
	apiName      = lazily(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$`)
	joinedWords  = lazily(`\pL{3}[\pL\pN]*-[\pL\pN]*\pL|-\pL{3}`)
	placeholder  = parser.NewReference(nil, nil, nil)
)

// referenceParser has goldmark's parser of links take such an id as defined.
type referenceParser struct{ markLimit }

func (p referenceParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	reference, state := scanSiteReference(parent, block), parsingOf(pc)
	if reference == nil {
		return p.markLimit.Parse(parent, block, pc)
	}
	state.standIn = placeholder
	node := p.markLimit.Parse(parent, block, pc)
	if node != nil && state.standIn == nil {
		node.SetAttributeString(referenceAttribute, reference)
	}
	state.standIn = nil
	return node
}

// scanSiteReference reads the reference whose text ends at the reader's bracket, or gives nil.
func scanSiteReference(parent ast.Node, block text.Reader) *siteReference {
	line, segment := block.PeekLine()
	if line[0] != ']' || byteAt(line, 1) != '[' {
		return nil
	}
	parts := referenceEnd().FindSubmatch(line)
	if parts == nil {
		return nil
	}
	if after := line[len(parts[0]):]; byteAt(after, 0) == '(' || byteAt(after, 0) == '[' && byteAt(after, 1) != '^' {
		return nil // the id is the text of another link
	}
	source, start := block.Source(), onlyOpenBracket(parent)
	if start < 0 || source[start] == '!' || start > 0 && (isWordCharacter(source[start-1]) || source[start-1] == ']' || source[start-1] == ')') {
		return nil // an image, or an index as in a[i][j]
	}
	label := source[start+1 : segment.Start]
	reference := &siteReference{id: strings.Trim(string(parts[1]), "`"), typedEnd: string(parts[0]), lookup: ByID}
	if reference.id == "" {
		if reference.id = strings.Trim(string(label), "`"); !validID().MatchString(reference.id) {
			reference.id = slug(squeeze([]byte(reference.id)))
		}
	}
	switch id := reference.id; {
	case util.IsBlank(label) || len(id) < 2:
		return nil
	case apiName().MatchString(id):
		reference.lookup = ByAPIName
	case len(parts[1]) > 0 && !joinedWords().MatchString(id) && bytes.IndexByte(label, '`') < 0 && byteAt(line, len(parts[0])) != '{' &&
		(id == string(label) || !strings.EqualFold(id, string(label))):
		reference.lookup = PerhapsByID
	}
	return reference
}

// onlyOpenBracket gives the offset of the bracket that is open, or -1 if there are several:
// a link inside the text of another would undo the outer one.
func onlyOpenBracket(parent ast.Node) int {
	offset := -1
	for node, seen := parent.LastChild(), 0; node != nil && seen < maxLabelNodes; node, seen = node.PreviousSibling(), seen+1 {
		if node.Kind().String() != "LinkLabelState" {
			continue
		}
		if offset >= 0 {
			return -1
		}
		offset = node.Pos()
	}
	return offset
}

func referenceOf(node ast.Node) *siteReference {
	attribute, _ := node.AttributeString(referenceAttribute)
	reference, _ := attribute.(*siteReference)
	return reference
}

// typedBrackets gives what stands around the text of a reference that has no target.
func (s *siteReference) typedBrackets() (start, end string) {
	if s != nil && s.lookup == PerhapsByID {
		return "[", s.typedEnd
	}
	return "", ""
}

func (r *renderer) siteReference(node *ast.Link, reference *siteReference) {
	list, index := listAfter(node), len(r.body.Links)
	line, column := r.at.locate(node.Pos())
	start, end := reference.typedBrackets()
	r.body.Links = append(r.body.Links, Link{Destination: "#" + reference.id, Lookup: reference.lookup, Line: line, Column: column, typedEnd: end})
	if list != nil {
		r.startElement("span", list)
	}
	r.leaveHole(referenceStartHole, index)
	r.plain = append(r.plain, start...)
	r.children(node)
	r.plain = append(r.plain, end...)
	r.leaveHole(referenceEndHole, index)
	if list != nil {
		r.write("</span>")
	}
}

// bracket gives the HTML for one end of a reference.
func (l Link) bracket(kind holeKind, href string) string {
	switch {
	case href != "" && kind == referenceStartHole:
		return `<a href="` + html.EscapeString(href) + `">`
	case href != "":
		return "</a>"
	case l.typedEnd != "" && kind == referenceStartHole:
		return "["
	}
	return html.EscapeString(l.typedEnd)
}
