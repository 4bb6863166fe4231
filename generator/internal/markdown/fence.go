package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/markdown/highlight"
)

// fenceParser records what goldmark does not keep: how a fence opened, and whether it closed.
type fenceParser struct{ parser.BlockParser }

const (
	markerAttribute = "marker"
	closedAttribute = "closed"
	indentAttribute = "indent"
)

func (p fenceParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	marker, language := cutFence(line)
	indent, offset := pc.BlockIndent(), pc.BlockOffset()
	if indent > 3 {
		if marker == "" || bytes.Count(line, []byte(marker[:1])) > len(marker) || !parsingOf(pc).allowsIndentedFence(parent, language) {
			return nil, parser.NoChildren
		}
		skipIndent(reader, indent)
		pc.SetBlockOffset(0)
		defer pc.SetBlockOffset(offset)
	}
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node != nil {
		node.SetAttributeString(markerAttribute, marker)
		if indent > 3 {
			node.SetAttributeString(indentAttribute, indent)
		}
	}
	return node, state
}

func (fenceParser) CanAcceptIndentedLine() bool { return true }

// allowsIndentedFence reports whether a fence may be indented by four or more spaces. CommonMark shows such a fence as
// typed. Python-Markdown's lists leave that much indentation, so it is allowed on a page written for MkDocs.
func (p *parsing) allowsIndentedFence(parent ast.Node, language string) bool {
	return isInContainer(parent) || parent.Kind() == ast.KindListItem && !slices.Contains(p.directives, language) && p.followsPython()
}

func (p fenceParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if indent, ok := node.AttributeString(indentAttribute); ok {
		skipIndent(reader, indent.(int))
	}
	state := p.BlockParser.Continue(node, reader, pc)
	if state&parser.Continue == 0 {
		node.SetAttributeString(closedAttribute, true)
	}
	return state
}

// cutFence gives the backticks or tildes of a line that could open a fence, and its language.
func cutFence(line []byte) (marker, language string) {
	line = bytes.TrimLeft(line, " \t")
	if !bytes.HasPrefix(line, []byte("```")) && !bytes.HasPrefix(line, []byte("~~~")) {
		return "", ""
	}
	info := bytes.TrimLeft(line, string(line[:1]))
	if bytes.IndexByte(info, line[0]) >= 0 {
		return string(line[:len(line)-len(info)]), ""
	}
	return string(line[:len(line)-len(info)]), languageOf(info)
}

// languageOf gives the first word of an info string such as `Python title="a"` or `{.python}`.
func languageOf(info []byte) string {
	info = bytes.TrimLeft(info, " \t{.")
	if end := bytes.IndexAny(info, " \t\n{},:\u00a0"); end >= 0 {
		info = info[:end]
	}
	if bytes.IndexByte(info, '=') > 0 && bytes.IndexByte(info, '=') < len(info)-1 { // an option, with no language before it
		return ""
	}
	return strings.ToLower(string(info))
}

func (d *Document) language(node *ast.FencedCodeBlock) string {
	if node.Info == nil {
		return ""
	}
	return languageOf(d.textOf(node.Info))
}

func (d *Document) isDirective(language string) bool {
	return slices.Contains(d.options.Directives, language)
}

func (d *Document) isCode(language string, block ast.Node) bool {
	return d.options.IsCode != nil && d.options.IsCode(language, string(block.Lines().Value(d.source)))
}

func (d *Document) surveyFence(node *ast.FencedCodeBlock, at *locator) {
	language := d.language(node)
	isDirective := d.isDirective(language) && !d.isCode(language, node)
	problem, broken := d.closingProblem(node, language, at)
	if broken {
		problem.Warning = !isDirective
		d.problems = append(d.problems, problem)
	}
	if !isDirective {
		if language != "" && language != "math" && !highlight.Knows(language) {
			d.checkSpelling(language, node, at)
		}
		return
	}
	if d.fenceIndex == nil {
		d.fenceIndex = map[ast.Node]int{}
	}
	d.fenceIndex[node] = -1
	if broken {
		return
	}
	d.fenceIndex[node] = len(d.fences)
	line, column := at.locate(node.Pos())
	fence := Fence{Language: language, Body: string(node.Lines().Value(d.source)), Line: line, Column: column}
	if d.origins != nil {
		fence.origins = d.origins[at.line : at.line+1+node.Lines().Len()]
	}
	d.fences = append(d.fences, fence)
	if info := bytes.Fields(d.textOf(node.Info)); len(info) > 1 {
		d.problems = append(d.problems, at.warningAt(node.Pos(), "the text after %q is ignored; put each setting on a line of its own below it", language))
	}
}

// checkSpelling warns of a language that was probably meant to be a directive.
func (d *Document) checkSpelling(language string, node ast.Node, at *locator) {
	near := diag.Nearest(language, d.options.Directives)
	// In a short word, two edits make another word: "plain" and "plot" are not "plan".
	if near == "" || len(near) < 6 && !sameLetters(language, near) && !strings.HasPrefix(language, near) || d.isCode(near, node) {
		return
	}
	d.problems = append(d.problems, at.warningAt(node.Pos(), "%q is not a directive, so this block is shown as code; did you mean %q?", language, near))
}

// sameLetters tells whether a is b with letters swapped, doubled or left out.
func sameLetters(a, b string) bool { return len(a) >= len(b)-1 && strings.Trim(a, b) == "" }

// closingProblem finds a fence that runs to the end, or on through the opening of the next one.
func (d *Document) closingProblem(node *ast.FencedCodeBlock, language string, at *locator) (diag.Diagnostic, bool) {
	attribute, _ := node.AttributeString(markerAttribute)
	marker, name := attribute.(string), "code"
	if d.isDirective(language) {
		name = language
	}
	for _, line := range segments(node.Lines()) {
		content := line.Value(d.source)
		inner, innerLanguage := cutFence(content)
		if innerLanguage != "" && strings.HasPrefix(inner, marker) && !bytes.HasPrefix(content, []byte("    ")) && content[0] != '\t' {
			next, _ := at.locate(line.Start)
			return at.errorAt(node.Pos(), "this %s block is not closed before the next one opens on line %d; end it with a line of %s, or use a longer fence to show one block inside another", name, next, marker), true
		}
	}
	if _, closed := node.AttributeString(closedAttribute); !closed {
		return at.errorAt(node.Pos(), "this %s block is never closed; end it with a line of %s", name, marker), true
	}
	return diag.Diagnostic{}, false
}

// surveyHTML warns of a directive that is part of an HTML block because a blank line is missing.
func (d *Document) surveyHTML(node *ast.HTMLBlock, at *locator) {
	if node.HTMLBlockType < ast.HTMLBlockType6 { // <pre>, comments and the like hold text on purpose
		return
	}
	for _, line := range segments(node.Lines()) {
		if _, language := cutFence(line.Value(d.source)); d.isDirective(language) && !d.isCode(language, node) {
			d.problems = append(d.problems, at.warningAt(line.Start, "this %s block is read as part of the HTML above it; put a blank line before it", language))
		}
	}
}

// fence gives the last node that it wrote, since a code block also writes its annotations.
func (r *renderer) fence(node *ast.FencedCodeBlock) ast.Node {
	language := r.language(node)
	switch index, isDirective := r.fenceIndex[node]; {
	case isDirective && index >= 0:
		r.leaveHole(directiveHole, index)
		r.write("\n")
	case language == "math":
		r.displayMath(node)
	case language == "mermaid":
		r.diagram(node)
	default:
		if node.Info != nil && r.source[node.Info.Segment.Start] == '{' && !highlight.Knows(language) {
			r.noteForeignBlock(node)
		}
		return r.code(language, node, r.codeOptions(node))
	}
	return node
}
