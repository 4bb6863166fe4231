package markdown

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/shardbook/shardbook/generator/internal/markdown/highlight"
)

// codeOptions is what PyMdown reads after a fence's language: title="run.sh" linenums="1" hl_lines="2 4-6".
type codeOptions struct {
	title, id string
	firstLine int      // the number of the first line; 0 for no numbers
	marked    [][2]int // ranges of lines, from 1
	annotated bool     // it has the class annotate
}

const maxMarkedRanges = 1000

func (d *Document) codeOptions(node *ast.FencedCodeBlock) (o codeOptions) {
	if node.Info == nil {
		return o
	}
	info := node.Info.Segment.Value(d.source)
	if !bytes.ContainsAny(info, "={") {
		return o
	}
	if d.language(node) != "" && info[0] != '{' {
		info = info[max(0, bytes.IndexAny(info, " \t{")):]
	}
	attributes, rest := scanAttributes(bytes.TrimLeft(info, " \t"))
	inBraces, _ := scanAttributes(bytes.TrimLeft(rest, "{:"))
	attributes = append(attributes, inBraces...)
	o.title, o.id = valueOf(attributes, "title"), valueOf(attributes, "id")
	o.annotated = slices.Contains(strings.Fields(valueOf(attributes, "class")), "annotate")
	if start, _, _ := strings.Cut(valueOf(attributes, "linenums"), " "); start != "" {
		number, _ := strconv.ParseInt(start, 10, 32) // anything else means no numbers
		o.firstLine = max(0, int(number))
	}
	for lines := range strings.FieldsSeq(strings.ReplaceAll(valueOf(attributes, "hl_lines"), ",", " ")) {
		first, last, _ := strings.Cut(lines, "-")
		from, _ := strconv.Atoi(first) // anything else marks no line
		to, _ := strconv.Atoi(last)
		if len(o.marked) < maxMarkedRanges {
			o.marked = append(o.marked, [2]int{from, max(from, to)})
		}
	}
	return o
}

// code writes a block of code with its annotations, if it has any, and gives the last node that it wrote.
func (r *renderer) code(language string, node ast.Node, o codeOptions) ast.Node {
	code, notes := r.takeAnnotations(node, o.annotated)
	r.write(`<div class="code"`)
	if language != "" {
		r.attribute("data-language", language)
	}
	if o.id != "" {
		r.htmlAttribute("div", "id", o.id, node.Pos())
	}
	r.write(">")
	if o.title != "" {
		r.body.IsExtended = true
		r.write(`<p class="code-title">`)
		r.text([]byte(o.title + " "))
		r.write("</p>")
	}
	r.write(`<pre class="chroma" tabindex="0"><code>`)
	start := len(r.out)
	if language == "markdown" || language == "md" {
		r.markdownCode(code)
	} else {
		r.out = highlight.Append(r.out, language, string(code))
	}
	if o.firstLine > 0 || o.marked != nil || notes != nil {
		highlighted := string(r.out[start:])
		r.out = r.out[:start]
		r.codeLines(highlight.Lines(highlighted), o, notes)
	}
	r.write("</code></pre></div>\n")
	r.plain = append(r.plain, code...)
	if notes == nil {
		return node
	}
	r.annotationList(notes)
	return notes.list
}

// codeLines leaves numbers to the styles, so that they are not copied with the code.
func (r *renderer) codeLines(lines []string, o codeOptions, notes *annotations) {
	r.body.IsExtended = true
	width := len(strconv.Itoa(o.firstLine + len(lines) - 1))
	for i, line := range lines {
		r.write(`<span class="line`)
		if slices.ContainsFunc(o.marked, func(lines [2]int) bool { return lines[0] <= i+1 && i+1 <= lines[1] }) {
			r.write(" marked")
		}
		r.write(`"`)
		if number := strconv.Itoa(o.firstLine + i); o.firstLine > 0 {
			r.attribute("data-line", strings.Repeat(" ", width-len(number))+number)
		}
		r.write(">", line)
		r.annotationMarks(notes, i)
		r.write("\n</span>")
	}
}

// diagram leaves Mermaid's text as code, which the page's script replaces with a drawing.
func (r *renderer) diagram(node ast.Node) {
	r.body.HasDiagrams = true
	r.write(`<div class="diagram"><pre tabindex="0"><code>`)
	r.text(node.Lines().Value(r.source))
	r.write("</code></pre></div>\n")
}

// inlineLanguage is how PyMdown names the language of a code span: `#!python range(8)`.
var inlineLanguage = lazily(`^#!([\w+-]+) +`)

func (r *renderer) codeSpan(node *ast.CodeSpan) {
	code := r.codeSpanText(node)
	if bytes.HasPrefix(code, []byte("#!")) {
		if parts := inlineLanguage().FindSubmatch(code); parts != nil && highlight.Knows(string(parts[1])) {
			code = code[len(parts[0]):]
		}
	}
	r.startElement("code", listAfter(node))
	r.text(code)
	r.write("</code>")
}

// markdownCode highlights Markdown shown as code, with the directives in it as TOML.
func (r *renderer) markdownCode(code []byte) {
	var pending []byte
	marker, language := "", "markdown"
	for line := range bytes.Lines(code) {
		lineMarker, lineLanguage := cutFence(line)
		if string(bytes.TrimSpace(line)) == "+++" {
			lineMarker = "+++"
		}
		if lineMarker == "" || marker != "" && (lineLanguage != "" || !strings.HasPrefix(lineMarker, marker)) {
			pending = append(pending, line...)
			continue
		}
		r.out = highlight.Append(r.out, language, string(pending))
		r.out = highlight.AppendToken(r.out, "cp", string(line))
		pending = pending[:0]
		switch {
		case marker != "":
			marker, language = "", "markdown"
		case lineMarker == "+++" || r.isDirective(lineLanguage):
			marker, language = lineMarker, "toml"
		default:
			marker, language = lineMarker, lineLanguage
		}
	}
	r.out = highlight.Append(r.out, language, string(pending))
}
