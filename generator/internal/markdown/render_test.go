package markdown

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

func render(source string, o Options) *Body { return Parse([]byte(source), o).Render(testValues) }

func TestWhatABodyKnowsOfItsPage(t *testing.T) {
	got := render("# The *plan*\n\nFirst\nparagraph.\n\n## Set up\n\n| a | b |\n|-|-|\n| c<br>d | `e` |\n\n```plan\nhidden = 1\n```\n\n### Empty\n\n<p id=\"x\">$y$</p>\n", testOptions)
	setUp, empty := Heading{2, "set-up", "Set up"}, Heading{3, "empty", "Empty"}
	want := &Body{
		Title: "The plan", TitleID: "the-plan", Summary: "First paragraph.",
		Headings: []Heading{setUp, empty},
		Anchors:  []string{"the-plan", "set-up", "empty", "x"},
		Sections: []Section{{Text: "First paragraph."}, {setUp, "a b c d e"}, {empty, "$y$"}},
		html:     got.html, holes: got.holes,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestOnlyAnOpeningTitleIsLeftOut(t *testing.T) {
	for _, c := range []struct {
		source, frontMatter string
		leftOut             bool
	}{
		{"# Hi\n", "", true}, {"# Hi\n", "hi", true}, {"# Hi\n", "Other", false},
		{"## Hi\n", "", false}, {"Text\n\n# Hi\n", "", false}, {"```plan\n```\n# Hi\n", "", false},
	} {
		b := render(c.source, Options{Title: c.frontMatter, Directives: testOptions.Directives})
		if b.Title != "Hi" || (b.TitleID != "") != c.leftOut || strings.Contains(b.html, "Hi") == c.leftOut {
			t.Errorf("%+v: title %q, id %q, HTML %q", c, b.Title, b.TitleID, b.html)
		}
	}
}

func TestLinesCountFromTheFile(t *testing.T) {
	d := Parse([]byte("```plan\n```\né [a](b) <x>\n"), Options{Directives: []string{"plan"}, FirstLine: 5})
	b := d.Render(nil)
	if got := []int{d.Fences()[0].Line, b.Links[0].Line, b.Links[0].Column, b.Problems[0].Line}; !slices.Equal(got, []int{5, 7, 3, 7}) {
		t.Errorf("got %v", got)
	}
}

func TestSummaryEndsAtAWord(t *testing.T) {
	for source, want := range map[string]string{
		"![logo](a.png)\n\n> quote\n\n" + strings.Repeat("größer, ", 30): strings.Repeat("größer, ", 19) + "größer…",
		strings.Repeat("通", 200): strings.Repeat("通", maxSummary) + "…",
	} {
		if got := render(source, testOptions).Summary; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMarkupPastALimitIsText(t *testing.T) {
	for source, warning := range map[string]string{
		strings.Repeat(">", 5000) + " end":    "nested more than",
		strings.Repeat("1. ", 5000) + "end":   "nested more than",
		strings.Repeat("[^a]: ", 200) + "end": "nested more than",
		strings.Repeat("*a_ ", 5000) + "end":  "emphasis marks",
		strings.Repeat("[a](", 1500) + "end":  "brackets",
		strings.Repeat("|a", 500) + "\n" + strings.Repeat("|-", 500) + strings.Repeat("\nend", 500): "cells",
		"[^a]\n\n" + strings.Repeat("[^b]: a b\n", 2001):                                            "footnotes",
	} {
		b := render(source, testOptions)
		if len(b.Problems) != 1 || !strings.Contains(b.Problems[0].Message, warning) || len(b.html) > len("&gt;")*len(source)+5000 {
			t.Errorf("%.20q: %v, and %d bytes of HTML", source, b.Problems, len(b.html))
		}
	}
}

func TestALongDefinitionIsNotRepeatedWithoutEnd(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for _, definition := range []string{long, "https://example.org/" + long, `b "` + long + `"`} {
		for _, use := range []string{"[a]", "[a][]", "[b][a]", "![a]"} {
			b := render("[a]: "+definition+"\n\n"+strings.Repeat(use+"\n\n", 5000), testOptions)
			size := len(b.html)
			for _, link := range b.Links {
				size += len(link.Destination)
			}
			if len(b.Problems) != 1 || !strings.Contains(b.Problems[0].Message, "repeat more than") || size > 5<<20 {
				t.Errorf("%s of %.20q: %.200v, and %d bytes", use, definition, b.Problems, size)
			}
		}
	}
}

func TestIncludesCannotGrowWithoutEnd(t *testing.T) {
	for name, content := range map[string]func(name string) string{
		"wide":  func(name string) string { return strings.Repeat("--8<-- \"x"+name+"\"\n", 10*max(0, 9-len(name))) },
		"deep":  func(name string) string { return "--8<-- \"x" + name + "\"\n" },
		"large": func(string) string { return strings.Repeat("x", 6<<20) },
	} {
		b := render(strings.Repeat("--8<-- \"x:1\"\n", 3)+"--8<-- \"x\"\n", Options{Include: func(name string) ([]byte, int, error) {
			return []byte(content(name)), 1, nil
		}})
		if b.Problems.Errors() != 1 || !strings.Contains(b.Problems.Error(), "is past that") {
			t.Errorf("%s: %.300v", name, b.Problems)
		}
	}
}

func TestPagesRenderAlikeInParallel(t *testing.T) {
	var all sync.WaitGroup
	for _, cases := range readCases(t) {
		for _, c := range cases {
			want := describe(c.source, testOptions)
			for range 4 {
				all.Go(func() {
					if got := describe(c.source, testOptions); got != want {
						t.Errorf("%s: got %q, want %q", c.name, got, want)
					}
				})
			}
		}
	}
	all.Wait()
}

func BenchmarkPage(b *testing.B) {
	prose := strings.Repeat("The **sharded** optimizer overlaps the `all_gather` with [the next step](a.md) at 41.5 ms.\n", 4)
	source := []byte(strings.Repeat("## Method\n\n"+prose+"\n", 8) +
		"```python\n" + strings.Repeat("size = max(1, world // 8)  # per rank\n", 10) + "```\n\n" +
		"| Run | GPUs |\n|:--|--:|\n" + strings.Repeat("| base | 64 |\n", 12))
	b.SetBytes(int64(len(source)))
	b.ReportAllocs()
	for b.Loop() {
		Parse(source, testOptions).Render(nil)
	}
}
