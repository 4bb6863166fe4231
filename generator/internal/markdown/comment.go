package markdown

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// In CommonMark, a comment that starts inside a paragraph, cell or list item cannot go on past it,
// so the rest would be published. Such a comment is cut from the source, which is then parsed again.

// maxCommentPasses bounds the parsing: cutting one comment may bring another out of a code block.
const maxCommentPasses = 4

var commentStart, commentEnd = []byte("<!--"), []byte("-->")

// commentFinder comes after the parser of inline HTML, so it sees only comments that did not end.
type commentFinder struct{}

func (commentFinder) Trigger() []byte { return []byte{'<'} }

func (commentFinder) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if line, segment := block.PeekLine(); bytes.HasPrefix(line, commentStart) {
		parsingOf(pc).noteComment(segment.Start, true)
	}
	return nil
}

// An openComment is a <!-- with no --> in its block.
type openComment struct {
	offset  int
	inProse bool
}

func (p *parsing) noteComment(offset int, inProse bool) {
	p.openComments = append(p.openComments, openComment{offset, inProse})
}

// noteCommentIn finds the comment that an HTML block leaves open.
func (p *parsing) noteCommentIn(node *ast.HTMLBlock, source []byte) {
	if node.HTMLBlockType == ast.HTMLBlockType1 { // in a script or style, <!-- is only text
		return
	}
	offset := -1
	for _, line := range htmlLines(node) {
		if end := bytes.LastIndex(source[line.Start:line.Stop], commentEnd); end >= 0 {
			line.Start, offset = line.Start+end, -1
		}
		if start := bytes.Index(source[line.Start:line.Stop], commentStart); start >= 0 && offset < 0 {
			offset = line.Start + start
		}
	}
	if offset >= 0 {
		p.noteComment(offset, false)
	}
}

// cutComments removes the open comments that end in a later block, and tells whether there were any.
// Their line breaks stay, so that lines keep their numbers.
func (d *Document) cutComments(comments []openComment) bool {
	slices.SortFunc(comments, func(a, b openComment) int { return cmp.Compare(a.offset, b.offset) })
	code, at := d.codeSegments(), d.newLocator()
	var kept []byte
	done := 0
	for _, comment := range comments {
		if comment.offset < done {
			continue
		}
		end := d.commentEndAfter(comment.offset, code)
		if end < 0 {
			break
		}
		hidden := d.source[comment.offset:end]
		if bytes.Count(hidden, commentStart) > 1 || bytes.Contains(hidden, []byte("\n")) && d.isInsideLine(end-len(commentEnd), end) {
			last, _ := at.locate(end)
			d.problems = append(d.problems, at.warningAt(comment.offset,
				"this <!-- hides the text down to the --> on line %d; if that is what you want, put each on a line of its own, and if not, put this one in backticks", last))
		}
		kept = append(kept, d.source[done:comment.offset]...)
		kept = append(kept, bytes.Repeat([]byte("\n"), bytes.Count(hidden, []byte("\n")))...)
		done = len(d.source) - len(bytes.TrimLeft(d.source[end:], " \t"))
	}
	if done > 0 {
		d.source = append(kept, d.source[done:]...)
	}
	return done > 0
}

// commentEndAfter gives the offset after the next --> that is not code, such as a diagram's arrow, or -1.
func (d *Document) commentEndAfter(offset int, code []text.Segment) int {
	for {
		skip := bytes.Index(d.source[offset:], commentEnd)
		if skip < 0 {
			return -1
		}
		offset += skip + len(commentEnd)
		i, _ := slices.BinarySearchFunc(code, offset, func(s text.Segment, offset int) int { return cmp.Compare(s.Stop, offset) })
		if i == len(code) || code[i].Start >= offset {
			return offset
		}
	}
}

// isInsideLine tells whether a part of the source has text on both sides.
func (d *Document) isInsideLine(start, end int) bool {
	after, _, _ := bytes.Cut(d.source[end:], []byte("\n"))
	return !util.IsBlank(after) && !util.IsBlank(d.source[bytes.LastIndexByte(d.source[:start], '\n')+1:start])
}

// codeSegments lists the text of fences and code spans, in order.
func (d *Document) codeSegments() (code []text.Segment) {
	_ = ast.Walk(d.root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // it never fails
		if piece, isText := node.(*ast.Text); entering && isText && node.Parent().Kind() == ast.KindCodeSpan {
			code = append(code, piece.Segment)
		} else if entering && node.Kind() == ast.KindFencedCodeBlock {
			code = append(code, segments(node.Lines())...)
		}
		return ast.WalkContinue, nil
	})
	slices.SortFunc(code, func(a, b text.Segment) int { return cmp.Compare(a.Start, b.Start) }) // footnotes were moved
	return code
}

// warnOfComments reports the comments that are published. The renderer reports those in HTML blocks.
func (d *Document) warnOfComments(comments []openComment, at *locator) {
	if i := slices.IndexFunc(comments, func(c openComment) bool { return c.inProse }); i >= 0 {
		d.problems = append(d.problems, at.warningAt(comments[i].offset,
			"this comment is never closed, so it is published as typed; end it with -->, or put the <!-- in backticks"))
	}
}
