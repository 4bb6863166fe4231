package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Some text means one thing in CommonMark and another in Python-Markdown. It is read in Python's way
// only on a page that has syntax of MkDocs elsewhere, so that other pages stay as they are on GitHub.

// A dialect is what is known of the generator that a page was written for.
type dialect struct {
	isMkDocs   bool
	wasInDoubt bool // something was read as CommonMark before that was known
}

// followsPython settles a doubt. If a later line shows that the answer was wrong, the page is parsed again.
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

// strongParser lets ** close after punctuation and before a letter, as in **Note:**text. CommonMark
// does not, which shows most in languages that have no spaces.
type strongParser struct{ parser.InlineParser }

func (p strongParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	node := p.InlineParser.Parse(parent, block, pc)
	mark, _ := node.(*parser.Delimiter)
	if mark == nil || mark.CanClose || mark.Length != 2 || !strings.ContainsRune(":.!?)：。，！？）”", before) {
		return node
	}
	if opener := mark.PreviousDelimiter; opener != nil && opener.Char == mark.Char && opener.Length == 2 && opener.CanOpen && parsingOf(pc).followsPython() {
		mark.CanOpen, mark.CanClose = false, true
	}
	return node
}
