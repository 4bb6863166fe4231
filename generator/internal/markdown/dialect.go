package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Some text means one thing in CommonMark and another in Python-Markdown. It is read in Python's way
// only on a page that has syntax of MkDocs elsewhere, so that other pages stay as they are on GitHub.

// MkDocsMark is a first line which says that a page was written for MkDocs, although it has no such syntax.
const MkDocsMark = "<!-- syntax: mkdocs -->"

// IsAmbiguous tells whether MkDocsMark would change how the page is read.
func (d *Document) IsAmbiguous() bool { return d.isAmbiguous }

// A dialect is what is known of the generator that a page was written for.
type dialect struct {
	isMkDocs   bool
	wasInDoubt bool // something was read as CommonMark before that was known
}

// followsPython decides how to read ambiguous text. If a later line shows that the decision was wrong, the page is
// parsed again.
func (d *dialect) followsPython() bool {
	d.wasInDoubt = d.wasInDoubt || !d.isMkDocs
	return d.isMkDocs
}

var linkDefinitionLine = lazily(`^ *\[[^\]^]+\]: +\S+( +["'(].*["')])?\s*$`)

// lateDefinitionParser starts a paragraph at a link's definition, which then needs no blank line above it.
type lateDefinitionParser struct{ parser.BlockParser }

func (lateDefinitionParser) Trigger() []byte             { return []byte{'['} }
func (lateDefinitionParser) CanInterruptParagraph() bool { return true }

func (p lateDefinitionParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	if !ast.IsParagraph(pc.LastOpenedBlock().Node) || !linkDefinitionLine().Match(line) || !parsingOf(pc).followsPython() {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// A remark is a link definition that only hides a note, such as [//]: # (ask Ops (not before May)).
var remarkLine = lazily(`^ *\[[^\]^]+\]: *(?:#|<>) +(?:\(.*[()].*\)|".*".*"|'.*'.*')\s*$`)

// remarkParser hides a remark that has its own delimiter inside. CommonMark would publish it as text.
type remarkParser struct{ indentedBody }

func (remarkParser) Trigger() []byte             { return []byte{'['} }
func (remarkParser) CanAcceptIndentedLine() bool { return false }

func (remarkParser) Open(_ ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	if !bytes.Contains(line, []byte("]:")) || !remarkLine().Match(line) || !parsingOf(pc).followsPython() {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	return &group{}, parser.NoChildren
}

func (remarkParser) Continue(ast.Node, text.Reader, parser.Context) parser.State { return parser.Close }

// underlineParser leaves --- below several lines to be a rule. CommonMark makes a heading of the whole paragraph.
type underlineParser struct{ parser.BlockParser }

func (p underlineParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	if above := pc.LastOpenedBlock().Node; ast.IsParagraph(above) && above.Lines().Len() > 1 {
		rule, beforeLast := bytes.TrimSpace(line), above.Lines().At(above.Lines().Len()-2)
		if len(rule) >= 3 && len(bytes.Trim(rule, "-")) == 0 && !linkDefinitionLine().Match(beforeLast.Value(reader.Source())) && parsingOf(pc).followsPython() {
			return nil, parser.NoChildren
		}
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// overIndentParser reads as Markdown what CommonMark treats as code or as the rest of a paragraph. Python-Markdown
// indents each level of a list by four spaces, whatever its marker, and lets a fence start at any depth.
type overIndentParser struct{ indentedBody }

func (overIndentParser) Trigger() []byte { return nil }

func (overIndentParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	indent := pc.BlockIndent()
	if indent < 4 || !isOverIndented(parent, reader, pc) || len(pc.OpenedBlocks()) >= maxDepth || !parsingOf(pc).followsPython() {
		return nil, parser.NoChildren
	}
	skipIndent(reader, indent)
	return &group{container{bodyIndent: indent}}, parser.HasChildren
}

func isOverIndented(parent ast.Node, reader text.Reader, pc parser.Context) bool {
	line, _ := reader.PeekLine()
	if util.IsBlank(line) {
		return false
	}
	if above := pc.LastOpenedBlock().Node; ast.IsParagraph(above) {
		const longestSpan = 2000 // bytes
		last := above.Lines().At(above.Lines().Len() - 1)
		if typed := reader.Source()[max(above.Lines().At(0).Start, last.Stop-longestSpan):last.Stop]; bytes.Count(typed, []byte("`"))%2 == 1 {
			return false // inside a code span
		}
		marker, language := cutFence(line)
		expectsList := parent.Kind() == ast.KindListItem || bytes.HasSuffix(bytes.TrimSpace(last.Value(reader.Source())), []byte(":"))
		line = bytes.TrimLeft(line, " \t")
		return marker != "" && language != "" && !slices.Contains(parsingOf(pc).directives, language) ||
			expectsList && (bytes.HasPrefix(line, []byte("- ")) || bytes.HasPrefix(line, []byte("* ")))
	}
	codeIndent := 4
	for item, ok := parent.(*ast.ListItem); ok; item, ok = item.Parent().Parent().(*ast.ListItem) {
		codeIndent += 4 - item.Offset
	}
	return pc.BlockIndent() < codeIndent
}

// strongParser pairs ** whatever stands beside it, as in **Note:**text, **Note: ** text and a**`b`**. CommonMark
// does not, which shows most in languages that have no spaces.
type strongParser struct{ parser.InlineParser }

func (p strongParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	node := p.InlineParser.Parse(parent, block, pc)
	mark, _ := node.(*parser.Delimiter)
	if mark == nil || mark.Length != 2 || mark.CanOpen && mark.CanClose {
		return node
	}
	opener := mark.PreviousDelimiter
	isOpen := opener != nil && opener.Char == mark.Char && opener.Length == 2 && opener.CanOpen
	after, _ := block.PeekLine()
	switch {
	case isOpen && !mark.CanClose:
		endsLabel := before == ' ' && !mark.CanOpen && !util.IsNumeric(byteAt(bytes.TrimSpace(after), 0)) // not 2 ** 8
		if (endsLabel || strings.ContainsRune(":.!?)]`\"%：。，！？）”", before)) && parsingOf(pc).followsPython() {
			mark.CanOpen, mark.CanClose = false, true
		}
	case !isOpen && mark.Char == '*' && mark.CanClose && unicode.IsLetter(before):
		next, _ := utf8.DecodeRune(after)
		if strings.ContainsRune("[`\"（“", next) && bytes.Contains(after, []byte("**")) && parsingOf(pc).followsPython() {
			mark.CanOpen, mark.CanClose = true, false
		}
	}
	return node
}
