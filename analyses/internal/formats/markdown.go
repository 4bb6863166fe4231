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
	markdownRule    = regexp.MustCompile(`^ *\|? *:?-+:? *(\| *:?-+:? *)+\|? *$`)
	markdownHeading = regexp.MustCompile(`(?m)^#{1,6} \S`)
	markdownMarkup  = regexp.MustCompile("(?m)^(```\\w*$|[-*] \\S|#{2,6} \\S)|\\]\\(|\\*\\*\\w")
	emphasis        = strings.NewReplacer("**", "", "`", "")
)

// isMarkdown decides by the file name, or by a heading and other markup in text that is not a regular table.
func isMarkdown(name string, text []byte) bool {
	switch strings.ToLower(path.Ext(strings.TrimSuffix(name, ".gz"))) {
	case ".md", ".markdown", ".mdx":
		return bytes.Contains(text, []byte("|")) || !isRegular(text[:min(len(text), headBytes)])
	case ".csv", ".tsv", ".json", ".jsonl":
		return false
	}
	head := text[:min(len(text), headBytes)]
	return markdownHeading.Match(head) && markdownMarkup.Match(head) && !isRegular(head) && !tabular.IsJSON(text)
}

// readMarkdown reads the first table of a page, and those that continue it under the same header.
func (r *reading) readMarkdown() error {
	lines := strings.Split(string(r.Content), "\n")
	kept := make([]string, len(lines)) // in their places, so that errors name the right line
	header, others := "", 0
	for i := 0; i+1 < len(lines); i++ {
		if !strings.Contains(lines[i], "|") || !markdownRule.MatchString(lines[i+1]) {
			continue
		}
		own := strings.Join(strings.Fields(lines[i]), "")
		if header != "" && own != header {
			others++
			continue
		}
		for header = own; i < len(lines) && strings.Contains(lines[i], "|"); i++ {
			if !markdownRule.MatchString(lines[i]) {
				kept[i] = emphasis.Replace(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(lines[i]), "|"), "|"))
			}
		}
	}
	if header == "" {
		return diag.At(r.Path, 0, "is a Markdown page without a table, so it is not a benchmark file; give the results as CSV, JSON or the tool's own output")
	}
	if others > 0 {
		r.said.Warn("%s has several different tables, and only the first was read.", r.Label)
	}
	table, err := tabular.Parse(r.Path, []byte(strings.Join(kept, "\n")), r.Options)
	if err == nil {
		r.keep(table)
	}
	return err
}
