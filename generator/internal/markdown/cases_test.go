package markdown

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator/internal/citation"
)

var update = flag.Bool("update", false, "rewrite the output of the cases in testdata")

// A file of cases repeats: caseMark and a name, Markdown, outputMark, what describe gives.
// A name that starts with "unsafe" sets UnsafeHTML.
const (
	caseMark   = "▶ "
	outputMark = "▷\n"
)

var testOptions = Options{Directives: []string{"topology", "schedule", "plan", "compare"}, FirstLine: 1}

// testValues knows the directives "base" and "my-run".
func testValues(r Reference) (Value, bool) {
	mentions := citation.Mentions(r.Text)
	if len(mentions) == 0 {
		return Value{}, false
	}
	name := mentions[0]
	value := Value{Text: fmt.Sprintf("‹%s %d:%d›", name.Value, r.Line, r.Column), Attributes: [][2]string{{"data-cite", r.Text}}}
	if name.Value == "hostile" {
		value.Text = `<img onerror="x">`
	}
	if parsed, err := citation.Parse(r.Text); err == nil && parsed.Attributes() != nil {
		value.Attributes = parsed.Attributes()
	}
	return value, name.ID == "base" || name.ID == "my-run"
}

func assemble(d *Document, b *Body) string {
	var page strings.Builder
	b.Assemble(&page, func(link int) string { return "→" + b.Links[link].Destination }, func(fence int) string {
		f := d.Fences()[fence]
		return fmt.Sprintf("‹%s %d:%d %q›", f.Language, f.Line, f.Column, f.Body)
	})
	return page.String()
}

func describe(source string, o Options) string {
	d := Parse([]byte(source), o)
	b := d.Render(testValues)
	text := strings.TrimRight(assemble(d, b), "\n") + "\n"
	for _, link := range b.Links {
		text += fmt.Sprintf("%d:%d: link %q embedded=%t\n", link.Line, link.Column, link.Destination, link.Embedded)
	}
	for _, problem := range b.Problems {
		text += fmt.Sprintf("%d:%d: %s\n", problem.Line, problem.Column, problem.Printed())
	}
	return text
}

type testCase struct{ name, source, want string }

func readCases(t testing.TB) map[string][]testCase {
	files, _ := filepath.Glob(filepath.Join("testdata", "*.txt"))
	if len(files) == 0 {
		t.Fatal("no cases in testdata")
	}
	cases := map[string][]testCase{}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range strings.Split(strings.ReplaceAll(string(content), "\r\n", "\n"), caseMark)[1:] {
			name, rest, _ := strings.Cut(text, "\n")
			source, want, _ := strings.Cut(rest, outputMark)
			cases[file] = append(cases[file], testCase{name, source, want})
		}
	}
	return cases
}

func TestCases(t *testing.T) {
	for file, cases := range readCases(t) {
		var rewritten strings.Builder
		for _, c := range cases {
			o := testOptions
			o.UnsafeHTML = strings.HasPrefix(c.name, "unsafe")
			got := describe(c.source, o)
			rewritten.WriteString(caseMark + c.name + "\n" + c.source + outputMark + got)
			if got != c.want && !*update {
				t.Errorf("%s: %s\ngot:\n%s\nwant:\n%s", file, c.name, got, c.want)
			}
		}
		if *update {
			if err := os.WriteFile(file, []byte(rewritten.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}
