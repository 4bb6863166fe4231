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
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/internal/page"
)

const (
	maxShown     = 20
	linesAround  = 2
	longestShown = 200 // characters of a line
)

//go:embed overlay.html
var overlaySource string

var overlayTemplate = template.Must(template.New("overlay").Parse(overlaySource))

type shownProblem struct {
	diag.Diagnostic
	Excerpt []excerptLine
}

type excerptLine struct {
	Number int
	Text   string
}

// warnings gives those of the page at a path, and those that belong to no page.
func (e *edition) warnings(name string) (warnings diag.List) {
	for _, problem := range e.Problems {
		if !problem.Warning {
			continue
		}
		if shownOn, _ := page.OutputOf(problem.File); shownOn == name || !page.IsSource(problem.File) {
			warnings = append(warnings, problem)
		}
	}
	return warnings
}

// overlay lists errors and warnings, each with the lines around it. It gives nothing if there are none.
func overlay(root string, problems diag.List) []byte {
	if len(problems) == 0 {
		return nil
	}
	var shown []shownProblem
	for _, problem := range problems[:min(len(problems), maxShown)] {
		shown = append(shown, shownProblem{problem, excerpt(root, problem)})
	}
	var counts []string
	errors := problems.Errors()
	if errors > 0 {
		counts = append(counts, units.Count(errors, "error"))
	}
	if warnings := len(problems) - errors; warnings > 0 {
		counts = append(counts, units.Count(warnings, "warning"))
	}
	var html bytes.Buffer
	// The template is fixed, and tested.
	_ = overlayTemplate.Execute(&html, map[string]any{"Problems": shown, "Title": strings.Join(counts, " and "), "HasErrors": errors > 0})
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
	number, around := 0, linesAround
	if problem.Warning { // the page is still to be read, so warnings take little room
		around = 0
	}
	for line := range strings.Lines(string(textfile.Decode(content.Bytes()))) {
		if number++; number >= problem.Line-around && number <= problem.Line+around {
			text := []rune(strings.TrimSuffix(line, "\n"))
			lines = append(lines, excerptLine{number, string(text[:min(len(text), longestShown)])})
		}
	}
	return lines
}
