package markdown

import (
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// A caption is PyMdown's /// caption. It makes a figure of the block before it.
type caption struct {
	container
	above bool
}

// captionOf gives the caption of a block, or nil.
func captionOf(node ast.Node) *caption {
	next, _ := node.NextSibling().(*caption)
	switch node.(type) {
	case *ast.Paragraph, *ast.TextBlock, *ast.FencedCodeBlock, *ast.CodeBlock, *ast.HTMLBlock, *ast.Blockquote, *mathBlock, *gfm.Table:
		return next
	}
	return nil
}

// figure writes a caption with its block, which may be nil.
func (r *renderer) figure(block ast.Node, c *caption) {
	r.body.IsExtended = true
	r.makeRoomForContent()
	r.write("<figure>\n")
	if c.above {
		r.wrap("<figcaption>", c, "</figcaption>\n")
	}
	if block != nil {
		outer := r.enter()
		r.block(block)
		r.leave(outer)
		r.plain = append(r.plain, ' ')
	}
	if !c.above {
		r.wrap("<figcaption>", c, "</figcaption>\n")
	}
	r.write("</figure>\n")
}
