package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// PyMdown's arithmatex also reads \(…\) and \[…\]. In CommonMark those are escaped brackets, as in
// \[1\], so they are math only around what looks like TeX.

const maxInlineMath = 1000 // bytes

var texSign = lazily(`\\[A-Za-z]{2}|\^|_\{|\b[A-Za-z]_\w\b|^ *[A-Za-z] = |^\n[^\n]*=`)

type bracketMathParser struct{}

func (bracketMathParser) Trigger() []byte { return []byte{'\\'} }

func (bracketMathParser) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if byteAt(line, 1) != '(' {
		return nil
	}
	tex, _, found := bytes.Cut(line[2:min(len(line), maxInlineMath)], []byte(`\)`))
	trimmed := bytes.TrimSpace(tex)
	isVariable := len(trimmed) == 1 && trimmed[0] >= 'A' && isWordCharacter(trimmed[0]) && !isWordCharacter(block.PrecendingCharacter()) // not file\(s\)
	if !found || !isVariable && !texSign().Match(tex) {
		return nil
	}
	block.Advance(len(tex) + len(`\(\)`))
	return &inlineMath{tex: withoutCellEscapes(trimmed, parent)}
}

type bracketBlockParser struct{ mathBlockParser }

func (bracketBlockParser) Trigger() []byte { return []byte{'\\'} }

func (bracketBlockParser) Open(_ ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	return openMath(reader, pc, []byte(`\[`), []byte(`\]`), func(tex []byte) bool { return texSign().Match(tex) })
}

var environmentStart = lazily(`^ *(\\begin(\{[A-Za-z]+\*?\}))`)

// environmentParser reads \begin{align} … \end{align} with no signs around it, as arithmatex does.
type environmentParser struct{ bracketBlockParser }

func (environmentParser) Open(_ ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	parts := environmentStart().FindSubmatch(line)
	if parts == nil {
		return nil, parser.NoChildren
	}
	node, state := openMath(reader, pc, parts[1], append([]byte(`\end`), parts[2]...), func([]byte) bool { return parsingOf(pc).followsPython() })
	if node != nil {
		node.(*mathBlock).begin = parts[1]
	}
	return node, state
}
