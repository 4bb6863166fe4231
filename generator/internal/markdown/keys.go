package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// keys is PyMdown's ++ctrl+c++.
type keys struct {
	extensionInline
	typed []byte
}

var keysText = lazily(`^\+\+[A-Za-z0-9][\w-]{0,20}(?:\+[\w-]{1,20}){0,5}\+\+`)

type keysParser struct{}

func (keysParser) Trigger() []byte { return []byte{'+'} }

func (keysParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if before := block.PrecendingCharacter(); byteAt(line, 1) != '+' || before == '+' || isWordCharacter(before) {
		return nil
	}
	typed := keysText().Find(line)
	if typed == nil || isWordCharacter(byteAt(line, len(typed))) {
		return nil
	}
	block.Advance(len(typed))
	return &keys{typed: typed}
}

func (r *renderer) keys(node *keys) {
	for i, key := range strings.Split(strings.Trim(string(node.typed), "+"), "+") {
		if i > 0 {
			r.text([]byte("+"))
		}
		r.write("<kbd>")
		r.text([]byte(capitalized(strings.ReplaceAll(key, "-", " "))))
		r.write("</kbd>")
	}
}
