package markdown

import (
	"bytes"
	"strings"
	"unicode/utf8"

	emoji "github.com/yuin/goldmark-emoji/definition"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A symbol is one of GitHub's emoji, such as :rocket:, or an icon of MkDocs Material, such as :material-check:.
type symbol struct {
	extensionInline
	typed []byte
	glyph string // of an emoji
	icon  string // its name in words; empty for an emoji
}

var (
	symbolName = lazily(`^:([a-z0-9_+-]{1,80}):`)
	iconName   = lazily(`^(?:material|octicons|simple|lucide|fontawesome-(?:solid|regular|brands))-(.+?)(?:-(?:12|16|24|48))?$`)
)

// The icon sets have over 10,000 drawings, which we do not ship. An icon that states something,
// as in a table of features, becomes the character that says the same. The first match counts.
var iconGlyphs = []struct {
	name        pattern
	glyph, tone string
}{
	{lazily(`^(checkbox|radiobox) blank`), "☐", ""},
	{lazily(`^((circle|square) )?(check|checkbox marked|done)\b`), "✓", "good"},
	{lazily(`^((circle|square|window) )?(close|x|xmark|times|cancel|ban|block helper)\b`), "✗", "bad"},
	{lazily(`^(alert|warning|(triangle |circle )?(exclamation|alert))\b`), "⚠\ufe0e", "warning"},
	{lazily(`^(circle )?(help|question)\b`), "?", ""},
	{lazily(`^(circle )?(minus|dash)\b`), "−", ""},
	{lazily(`^(circle )?plus\b`), "+", ""},
	{lazily(`^(open in new|link external|external link|arrow (top|up) right)\b`), "↗\ufe0e", ""},
	{lazily(`^(arrow|chevron) right\b`), "→", ""},
	{lazily(`^(arrow|chevron) left\b`), "←", ""},
	{lazily(`^(arrow|chevron) up\b`), "↑", ""},
	{lazily(`^((arrow|chevron) down|download)\b`), "↓", ""},
	{lazily(`^star outline\b`), "☆", ""},
	{lazily(`^star\b`), "★", ""},
	{lazily(`^heart\b`), "♥\ufe0e", ""},
}

type symbolParser struct{}

func (symbolParser) Trigger() []byte { return []byte{':'} }

func (symbolParser) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if next := byteAt(line, 1); next <= ' ' || next == '/' {
		return nil
	}
	parts := symbolName().FindSubmatch(line)
	if parts == nil {
		return nil
	}
	node, name := &symbol{typed: parts[0]}, string(parts[1])
	if icon := iconName().FindStringSubmatch(name); icon != nil && !isBetweenWords(block.PrecendingCharacter(), byteAt(line, len(parts[0]))) {
		node.icon = strings.ReplaceAll(icon[1], "-", " ")
	} else if node.glyph = emojiOf(name); node.glyph == "" || !standsAlone(parent, block, line[len(parts[0]):]) {
		return nil
	}
	block.Advance(len(node.typed))
	return node
}

// isBetweenWords knows a name such as that in host:simple-server:8080.
func isBetweenWords(before rune, after byte) bool {
	return isWordCharacter(before) && isWordCharacter(after)
}

func emojiOf(name string) string {
	// MkDocs says man_raising_hand and flag_de, where GitHub says raising_hand_man and de.
	first, rest, _ := strings.Cut(name, "_")
	spellings := []string{name}
	switch first {
	case "man", "woman":
		spellings = append(spellings, strings.TrimPrefix(rest, "in_")+"_"+first)
	case "person", "flag":
		spellings = append(spellings, rest)
	}
	for _, spelling := range spellings {
		if found, ok := emoji.Github().Get(spelling); ok && found.IsUnicode() {
			return string(found.Unicode)
		}
	}
	return ""
}

// standsAlone distinguishes an emoji from a part of host:id:port, std::x::y or a[:-1:].
func standsAlone(parent ast.Node, block text.Reader, after []byte) bool {
	_, followsSymbol := parent.LastChild().(*symbol)
	before := block.PrecendingCharacter()
	isSlice := before == '[' && byteAt(after, 0) == ']' && byteAt(after, 1) != '(' && byteAt(after, 1) != '['
	return !isSlice && !isWordCharacter(byteAt(after, 0)) && (followsSymbol || before != ':' && !isWordCharacter(before))
}

func (r *renderer) symbol(node *symbol) {
	if node.icon == "" {
		r.text([]byte(node.glyph))
		return
	}
	for _, icon := range iconGlyphs {
		if icon.name().MatchString(node.icon) {
			r.body.IsExtended = r.body.IsExtended || icon.tone != ""
			r.write(`<span class="icon" role="img"`)
			r.attribute("aria-label", node.icon)
			if icon.tone != "" {
				r.attribute("data-tone", icon.tone)
			}
			r.write(">", icon.glyph, "</span>")
			return
		}
	}
	// An icon beside text only decorates it. Icons that fill a link or a cell, or follow "Runs on:", are the content.
	before, _ := r.besideIcons(node, ast.Node.PreviousSibling)
	after, hasMore := r.besideIcons(node, ast.Node.NextSibling)
	if after == nil && (before == nil || r.endsWithColon(before)) {
		r.text([]byte(node.icon))
		if hasMore {
			r.text([]byte(","))
		}
	}
}

const maxIconRow = 60 // nodes

// besideIcons gives the first node in a direction that is not an icon or a space, and tells whether it passed an icon.
func (d *Document) besideIcons(node ast.Node, step func(ast.Node) ast.Node) (beside ast.Node, passedIcon bool) {
	for range maxIconRow {
		node = step(node)
		switch node := node.(type) {
		case *attributeList:
			continue
		case *symbol:
			if node.icon != "" {
				passedIcon = true
				continue
			}
		case *ast.Text:
			if util.IsBlank(d.textOf(node)) {
				continue
			}
		}
		break
	}
	return node, passedIcon
}

func (d *Document) endsWithColon(node ast.Node) bool {
	for node.Kind() == ast.KindEmphasis && node.HasChildren() {
		node = node.LastChild()
	}
	piece, isText := node.(*ast.Text)
	if !isText {
		return false
	}
	last, _ := utf8.DecodeLastRune(bytes.TrimSpace(d.textOf(piece)))
	return last == ':' || last == '：'
}
