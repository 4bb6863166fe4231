package preview

import (
	"bytes"
	_ "embed"
	"html/template"
	"os"
	"path/filepath"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/textfile"
)

const (
	maxShown     = 20
	linesAround  = 2
	longestShown = 200 // characters of a line
)

//go:embed overlay.html
var overlaySource string

var overlayTemplate = template.Must(template.New("overlay").Parse(overlaySource))

type shownError struct {
	diag.Diagnostic
	Excerpt []excerptLine
}

type excerptLine struct {
	Number int
	Text   string
}

// overlay lists errors, each with the lines around it. It gives nothing if there are none.
func overlay(root string, errors diag.List) []byte {
	if len(errors) == 0 {
		return nil
	}
	var shown []shownError
	for _, problem := range errors[:min(len(errors), maxShown)] {
		shown = append(shown, shownError{problem, excerpt(root, problem)})
	}
	var html bytes.Buffer
	_ = overlayTemplate.Execute(&html, map[string]any{"Errors": shown, "Total": len(errors)}) // the template is fixed, and tested
	return html.Bytes()
}

func excerpt(root string, problem diag.Diagnostic) (lines []excerptLine) {
	if problem.Line == 0 || !filepath.IsLocal(problem.File) {
		return nil
	}
	source, err := os.OpenInRoot(root, filepath.FromSlash(problem.File))
	if err != nil {
		return nil
	}
	defer source.Close()
	var content bytes.Buffer
	if _, err := content.ReadFrom(source); err != nil {
		return nil
	}
	number := 0
	for line := range strings.Lines(string(textfile.Decode(content.Bytes()))) {
		if number++; number >= problem.Line-linesAround && number <= problem.Line+linesAround {
			text := []rune(strings.TrimSuffix(line, "\n"))
			lines = append(lines, excerptLine{number, string(text[:min(len(text), longestShown)])})
		}
	}
	return lines
}
