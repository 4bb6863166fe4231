// Package frontmatter reads the settings at the top of a page: TOML between +++ lines, YAML between
// --- lines, or JSON. Common typing mistakes are accepted when their meaning is clear. Diagnostics name no file.
package frontmatter

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
)

// Meta is a page's front matter.
type Meta struct {
	Title, Description string
	Date, Updated      time.Time // zero when not given
	Tags               []string
	Weight             int
	HasWeight, Draft   bool
	Aliases            []string
	AliasLine          int
	Params             map[string]any // every other key, as written
}

const (
	tomlFence = "+++"
	yamlFence = "---"
	// maxSize bounds the parsers' work, which grows faster than the text.
	maxSize = 64 << 10
)

// setting matches a line that sets a top-level key, in either language.
var setting = regexp.MustCompile(`^\s*["']?([\pL_][\pL\pN_.-]*)["']?\s*([:=])\s*(.*?)\s*$`)

// Split separates a page, as textfile.Decode gives it, into its settings and its body, which
// starts on firstLine. A page that calls itself a draft is one even when there are errors.
func Split(source []byte) (meta Meta, body []byte, firstLine int, problems diag.List) {
	b, found := findBlock(source)
	if !found {
		b, found = findIrregular(source)
	}
	if !found {
		return Meta{}, source, 1, findStrayDraft(source, 1)
	}
	var table param.Table
	switch {
	case !b.closed:
		problems = diag.List{diag.At("", b.line, "the front matter is never closed; end it with a line of %s", b.fence)}
	case len(b.text) > maxSize:
		problems = diag.List{diag.At("", b.line, "the front matter is longer than %d KB; is its closing %s missing?", maxSize>>10, b.fence)}
	case b.isJSON():
		table, problems = parseYAML(strings.ReplaceAll(b.text, "\t", " "), b.textLine) // JSON is a subset of YAML
	case b.fence == tomlFence || firstSetting(b.text).separator == "=":
		table, problems = param.ParseTOML(b.text, b.textLine)
	default:
		table, problems = parseYAML(mendYAML(b.text), b.textLine)
	}
	if problems != nil {
		meta.Draft = saysDraft(b.text)
	} else {
		meta, problems = decode(table)
	}
	if !meta.Draft {
		problems = append(problems, findStrayDraft(b.rest, b.restLine)...)
	}
	return meta, b.rest, b.restLine, problems
}

// A block is front matter that has been found but not read.
type block struct {
	fence, text string
	closed      bool
	rest        []byte
	// The lines of the opening fence, and of the start of text and rest.
	line, textLine, restLine int
}

func findBlock(source []byte) (block, bool) {
	start := bytes.TrimLeft(source, " \t\n")
	opener, inside, _ := bytes.Cut(start, []byte("\n"))
	fence := string(bytes.TrimRight(opener, " \t"))
	if fence != tomlFence && fence != yamlFence {
		return block{}, false
	}
	line := 1 + bytes.Count(source[:len(source)-len(start)], []byte("\n"))
	b := readBlock(fence, inside, line, func(closer string) bool { return closer == fence || fence == yamlFence && closer == "..." })
	return b, fence == tomlFence || b.holdsSettings()
}

// readBlock takes the text after an opening fence, which is on line, up to the line that closes it.
func readBlock(fence string, inside []byte, line int, closes func(string) bool) block {
	b := block{fence: fence, line: line, textLine: line + 1, rest: inside, restLine: line + 1}
	size := 0
	for text := range bytes.Lines(inside) {
		line++
		if closes(string(bytes.TrimRight(text, " \t\n"))) {
			b.closed, b.rest, b.restLine = true, inside[size+len(text):], line+1
			break
		}
		size += len(text)
	}
	b.text = string(inside[:size])
	return b
}

// holdsSettings distinguishes YAML front matter from prose below a thematic break.
func (b block) holdsSettings() bool {
	if strings.TrimSpace(b.text) == "" {
		return b.closed
	}
	first := firstSetting(b.text)
	if isKnown(first.key) {
		return true
	}
	head, _, _ := strings.Cut(b.text, "\n\n")
	if strings.HasPrefix(b.text, "\n") && first.key == "" {
		return false
	}
	for line := range strings.Lines(head) {
		if isKnown(readSetting(line).key) {
			return true
		}
	}
	// "Note: …" is prose if it stands apart or nothing closes it; "layout: wide" is not.
	return first.key != "" && b.closed && (!strings.HasPrefix(b.text, "\n") || first.key == strings.ToLower(first.key))
}

type settingLine struct{ key, separator, value string }

func readSetting(line string) settingLine {
	parts := setting.FindStringSubmatch(line)
	if parts == nil || strings.HasPrefix(parts[3], "//") { // a URL
		return settingLine{}
	}
	return settingLine{parts[1], parts[2], parts[3]}
}

// firstSetting reads the first line that is neither blank nor a comment.
func firstSetting(text string) settingLine {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return readSetting(line)
		}
	}
	return settingLine{}
}

func isKnown(key string) bool { return slices.Contains(knownKeys, strings.ToLower(key)) }

// saysDraft searches invalid front matter for a draft setting, so that a typing mistake does not publish a draft.
func saysDraft(text string) bool {
	for _, match := range draftKey.FindAllStringSubmatch(text, -1) {
		if draft, _ := boolean(match[1]); draft {
			return true
		}
	}
	for line := range strings.Lines(text) {
		if s := readSetting(line); strings.EqualFold(s.key, "draft") {
			word, _, _ := strings.Cut(s.value, "#")
			if draft, ok := boolean(strings.Trim(word, `"', `)); draft || !ok {
				return true
			}
		}
	}
	return false
}
