package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxMathBlock is how far to look for the end of a formula, in bytes.
const maxMathBlock = 32 << 10

// inlineMath is TeX within a line of prose.
type inlineMath struct {
	ast.BaseInline
	tex     []byte
	display bool
}

// A mathBlock is TeX on lines of its own, between $$ and $$.
type mathBlock struct {
	ast.BaseBlock
	end    []byte // $$, \] or \end{name}
	begin  []byte // \begin{name}, which is a part of the formula as its end is
	closed bool
}

var (
	kindInlineMath = ast.NewNodeKind("InlineMath")
	kindMathBlock  = ast.NewNodeKind("MathBlock")
	twoDollars     = []byte("$$")
)

func (*inlineMath) Kind() ast.NodeKind              { return kindInlineMath }
func (m *inlineMath) Dump(source []byte, level int) { ast.DumpHelper(m, source, level, nil, nil) }
func (*mathBlock) Kind() ast.NodeKind               { return kindMathBlock }
func (m *mathBlock) Dump(source []byte, level int)  { ast.DumpHelper(m, source, level, nil, nil) }
func (*mathBlock) IsRaw() bool                      { return true }

// mathParser reads $…$, $$…$$ and GitHub's $`…`$. Dollars are also prices and shell variables, so math must end at the
// very next dollar, and both must follow the spacing rules for math.
type mathParser struct{}

func (mathParser) Trigger() []byte { return []byte{'$'} }

func (mathParser) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, _ := block.PeekLine()
	if before == '$' || before < utf8.RuneSelf && util.IsAlphaNumeric(byte(before)) {
		return nil
	}
	display := bytes.HasPrefix(line, twoDollars)
	block.Advance(1)
	if display {
		block.Advance(1)
	}
	tex, after, found := readToDollar(block)
	if !found || util.IsBlank(tex) {
		return nil
	}
	switch quoted := len(tex) > 2 && tex[0] == '`' && tex[len(tex)-1] == '`'; {
	case display && after == '$' && bytes.IndexByte(tex, '`') < 0:
		block.Advance(1)
	case !display && quoted:
		tex = tex[1 : len(tex)-1]
	case display || !looksLikeMath(tex, after):
		return nil
	}
	return &inlineMath{tex: withoutCellEscapes(bytes.TrimSpace(tex), parent), display: display}
}

// readToDollar consumes the text up to and including the next unescaped dollar, and peeks past it.
func readToDollar(block text.Reader) (tex []byte, after byte, found bool) {
	for line, _ := block.PeekLine(); line != nil; line, _ = block.PeekLine() {
		for i := 0; i < len(line); i++ {
			switch line[i] {
			case '\\':
				i++
			case '$':
				if i+1 < len(line) {
					after = line[i+1]
				}
				block.Advance(i + 1)
				return append(tex, line[:i]...), after, true
			}
		}
		tex = append(tex, line...)
		block.AdvanceLine()
	}
	return nil, 0, false
}

// looksLikeMath judges the text between two single dollars, and the byte after the second.
func looksLikeMath(tex []byte, after byte) bool {
	last := tex[len(tex)-1]
	switch {
	case util.IsSpace(tex[0]) || util.IsSpace(last) || bytes.IndexByte(tex, '`') >= 0:
		return false
	case isBetweenUnits(tex):
		return false
	case util.IsNumeric(after) || 'A' <= after && after <= 'Z' || after == '{': // $5-$10, $A/$B, ${a}/${b}
		return false
	case 'a' <= after && after <= 'z' || after == '(': // $n$th, but not $dir/$name
		return util.IsAlphaNumeric(last) || last == '}'
	case bytes.HasPrefix(tex, []byte("{{ ")) || bytes.Contains(tex, []byte("](")) && !bytes.Contains(tex, []byte(`\`)):
		return false
	}
	return !util.IsNumeric(tex[0]) || bytes.ContainsAny(tex, `\^_=`) || !hasWord(tex) // $5, or 6$
}

// isBetweenUnits recognises the text between two dollar signs that mean the currency, as in ($/h) and ($/Mtok). No
// formula starts or ends like that text.
func isBetweenUnits(tex []byte) bool {
	if len(tex) == 1 || bytes.IndexByte(tex, '\\') >= 0 {
		return false
	}
	first, last := tex[0], tex[len(tex)-1]
	return first == '/' || first == ')' || last == '(' ||
		strings.IndexByte(`"*`, first) >= 0 && strings.IndexByte(`"*`, last) >= 0 ||
		(last == '[' || strings.IndexByte(`]',;:`, first) >= 0) && hasWord(tex)
}

// hasWord tells whether letters stand between spaces, as in prose.
func hasWord(tex []byte) bool {
	fields := bytes.Fields(tex)
	for i := 1; i < len(fields)-1; i++ {
		if len(fields[i]) > 1 && len(bytes.Trim(fields[i], "abcdefghijklmnopqrstuvwxyz")) == 0 {
			return true
		}
	}
	return false
}

// mathBlockParser keeps lines of TeX that start with "-", "+" or "=" from being read as Markdown.
type mathBlockParser struct{}

func (mathBlockParser) Trigger() []byte                             { return []byte{'$'} }
func (mathBlockParser) CanInterruptParagraph() bool                 { return true }
func (mathBlockParser) CanAcceptIndentedLine() bool                 { return false }
func (mathBlockParser) Close(ast.Node, text.Reader, parser.Context) {}

func (mathBlockParser) Open(_ ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	return openMath(reader, pc, twoDollars, twoDollars, func([]byte) bool { return true })
}

// openMath starts a block between two signs, if isTeX agrees with what is between them.
func openMath(reader text.Reader, pc parser.Context, opening, closing []byte, isTeX func([]byte) bool) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	indent := pc.BlockOffset()
	if indent < 0 || !bytes.HasPrefix(line[indent:], opening) {
		return nil, parser.NoChildren
	}
	start := segment.Start - segment.Padding + indent + len(opening)
	tex, rest, found := bytes.Cut(reader.Source()[start:min(len(reader.Source()), start+maxMathBlock)], closing)
	restOfLine, _, _ := bytes.Cut(rest, []byte("\n"))
	// As in TeX, a blank line ends the search: a stray $$ must not swallow the page.
	if !found || !util.IsBlank(restOfLine) || util.IsBlank(tex) || bytes.Contains(bytes.TrimSpace(tex), []byte("\n\n")) || !isTeX(tex) {
		return nil, parser.NoChildren
	}
	node := &mathBlock{end: closing}
	node.take(text.NewSegment(start, segment.Stop), reader)
	return node, parser.NoChildren
}

func (mathBlockParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	block := node.(*mathBlock)
	if block.closed {
		return parser.Close
	}
	_, segment := reader.PeekLine()
	block.take(segment, reader)
	return parser.Continue | parser.NoChildren
}

// take adds a line, up to the closing sign if it has it.
func (m *mathBlock) take(line text.Segment, reader text.Reader) {
	if end := bytes.Index(reader.Source()[line.Start:line.Stop], m.end); end >= 0 {
		line.Stop, m.closed = line.Start+end, true
	}
	m.Lines().Append(line)
	reader.AdvanceToEOL()
}

func (r *renderer) inlineMath(node *inlineMath) {
	if node.display {
		r.math(`<span class="math math-display">`, node.tex, "</span>")
	} else {
		r.math(`<span class="math">`, node.tex, "</span>")
	}
}

func (r *renderer) displayMath(node ast.Node) {
	tex := node.Lines().Value(r.source)
	if block, ok := node.(*mathBlock); ok && block.begin != nil {
		tex = slices.Concat(block.begin, tex, block.end)
	}
	r.math(`<div class="math math-display">`, bytes.TrimSpace(tex), "</div>\n")
}

func (r *renderer) math(opening string, tex []byte, closing string) {
	r.body.HasMath = true
	r.write(opening)
	r.text(tex)
	r.write(closing)
}
