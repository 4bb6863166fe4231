package markdown

import (
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

func (r *renderer) list(node *ast.List) {
	if !node.IsOrdered() {
		r.wrap("<ul>\n", node, "</ul>\n")
		return
	}
	r.write("<ol")
	if node.Start != 1 {
		r.write(` start="`)
		r.writeNumber(node.Start)
		r.write(`"`)
	}
	r.wrap(">\n", node, "</ol>\n")
}

func (r *renderer) listItem(node *ast.ListItem) {
	first := node.FirstChild()
	if first != nil && first.HasChildren() && first.FirstChild().Kind() == gfm.KindTaskCheckBox {
		r.write(`<li class="task">`)
	} else {
		r.write("<li>")
	}
	if first != nil && first.Kind() != ast.KindTextBlock {
		r.write("\n")
	}
	r.children(node)
	r.write("</li>\n")
}

func (r *renderer) checkBox(node *gfm.TaskCheckBox) {
	if node.IsChecked {
		r.write(`<input type="checkbox" disabled checked aria-label="Done"> `)
	} else {
		r.write(`<input type="checkbox" disabled aria-label="To do"> `)
	}
}
