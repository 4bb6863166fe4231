package markdown

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// stepParser keeps a numbered list, or its item, open across a fence that is not indented but has no blank line
// above it, as Python-Markdown does. CommonMark would end the list, and count the later steps from 1 again.
type stepParser struct{ parser.BlockParser }

func (p stepParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	list, isList := node.(*ast.List)
	if !isList {
		list = node.Parent().(*ast.List)
	}
	if list.IsOrdered() && parsingOf(pc).staysInStep(list.LastChild().(*ast.ListItem), reader) {
		return parser.Continue | parser.HasChildren
	}
	return p.BlockParser.Continue(node, reader, pc)
}

// staysInStep tells whether the reader's line is a part of such a fence, or text directly below one.
func (p *parsing) staysInStep(step *ast.ListItem, reader text.Reader) bool {
	if p.unindentedStep == step && isInCode(p) {
		return true
	}
	line, _ := reader.PeekLine()
	marker, language := cutFence(line)
	isFence := marker != "" && bytes.Count(line, []byte(marker[:1])) == len(marker) && !slices.Contains(p.directives, language)
	isOutside := indentOf(reader) < min(step.Offset, 4)
	if p.unindentedStep == step {
		if first, _ := utf8.DecodeRune(line); isFence && isOutside || unicode.IsLetter(first) {
			return true
		}
		p.unindentedStep = nil
		return false
	}
	above := p.LastOpenedBlock().Node
	if !isFence || !isOutside || !ast.IsParagraph(above) || above.Parent() != step || !p.followsPython() {
		return false
	}
	p.unindentedStep = step
	return true
}
