package formats

import (
	"bytes"
	"path"
	"regexp"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
)

var markdown = &Format{Name: Markdown, Title: "Markdown table"}

var (
	markdownRule    = regexp.MustCompile(`^ *\|? *:?-+:? *(\| *:?-+:? *)+\|*\s*$`)
	markdownHeading = regexp.MustCompile(`(?m)^#{1,6} \S`)
	markdownMarkup  = regexp.MustCompile("(?m)^(```\\w*$|[-*] \\S|#{2,6} \\S)|\\]\\(|\\*\\*\\w")
	markdownLink    = regexp.MustCompile(`!?\[([^\]]*)\]\([^)]*\)`)
	markdownTag     = regexp.MustCompile(`(?i)<sup>.*?</sup>|</?(?:b|i|u|em|strong|code|ins|span|a)(?: [^>]*)?>`)
	markdownItalic  = regexp.MustCompile(`^(?:_{1,2}([^_].*?)_{1,2}|\*([^*].*)\*)$`)
	emphasis        = strings.NewReplacer("**", "", "`", "", "<br>", " ", "<br/>", " ", "<br />", " ", "&nbsp;", " ", `\_`, "_", `\*`, "*", `\.`, ".", `\-`, "-")
)

// isMarkdown decides by the file name, by the rule under a table's header, or by a heading and other markup in text that is not a regular table.
func isMarkdown(name string, text []byte) bool {
	switch strings.ToLower(path.Ext(strings.TrimSuffix(name, ".gz"))) {
	case ".md", ".markdown", ".mdx":
		return bytes.Contains(text, []byte("|")) || !isRegular(text[:min(len(text), headBytes)])
	case ".csv", ".tsv", ".json", ".jsonl":
		return false
	}
	head := text[:min(len(text), headBytes)]
	for line := range bytes.Lines(head) {
		if bytes.Contains(line, []byte("-")) && markdownRule.Match(bytes.TrimSpace(line)) {
			return true
		}
	}
	return markdownHeading.Match(head) && markdownMarkup.Match(head) && !isRegular(head) && !tabular.IsJSON(text)
}

// markdownCells gives the plain text of each cell of a row.
func markdownCells(line string) []string {
	const bar = "\x00"
	line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, bar)
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); strings.ContainsAny(cell, "*`<[_&\\") {
			cell = markdownTag.ReplaceAllString(markdownLink.ReplaceAllString(emphasis.Replace(cell), "$1"), "")
			cell = markdownItalic.ReplaceAllString(cell, "$1$2")
		}
		cells[i] = strings.ReplaceAll(cell, bar, "|")
	}
	return cells
}

// joinCells writes a row of delimited text.
func joinCells(cells []string) string {
	for i, cell := range cells {
		if strings.Contains(cell, "|") {
			cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
	}
	return strings.Join(cells, "|")
}

// readMarkdown reads the first table of a page, and those that continue it under the same header. If they stand under
// different titles, a column "section" keeps their rows apart.
func (r *reading) readMarkdown() error {
	lines := strings.Split(string(r.Content), "\n")
	kept := make([]string, len(lines)) // in their places, so that errors name the right line
	sections := make([]string, len(lines))
	header, others, title, firstTitle, titlesDiffer := "", 0, "", "", false
	for i := 0; i+1 < len(lines); i++ {
		if text := strings.TrimSpace(lines[i]); markdownHeading.MatchString(text) || strings.HasSuffix(text, ":") || strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**") {
			title = strings.Trim(emphasis.Replace(text), "#: ")
		}
		if !strings.Contains(lines[i], "|") || !markdownRule.MatchString(lines[i+1]) {
			continue
		}
		own := strings.Join(strings.Fields(lines[i]), "")
		if header == "" {
			header, firstTitle = own, title
		} else if own != header {
			others++
			continue
		}
		for titlesDiffer = titlesDiffer || title != firstTitle; i < len(lines) && strings.Contains(lines[i], "|"); i++ {
			if !markdownRule.MatchString(lines[i]) {
				kept[i], sections[i] = joinCells(markdownCells(lines[i])), title
			}
		}
		i--
	}
	if header == "" {
		return diag.At(r.Path, 0, "is a Markdown page without a table, so it is not a benchmark file; give the results as CSV, JSON or the tool's own output")
	}
	if others > 0 {
		r.said.Warn("%s has several different tables, and only the first was read.", r.Label)
	}
	table, err := tabular.Parse(r.Path, []byte(strings.Join(kept, "\n")), r.Options)
	if err != nil {
		return err
	}
	if r.keep(table); titlesDiffer && table.Column("section") == nil {
		table = r.file.Table
		r.file.Table = table.WithCells("section", "section", func(row int) string {
			_, line := table.Place(row)
			return sections[line-1]
		})
	}
	return nil
}
