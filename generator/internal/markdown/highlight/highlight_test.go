package highlight

import (
	"html"
	"regexp"
	"strings"
	"testing"
)

var span = regexp.MustCompile(`<span class="(\w+)">([^<]*)</span>`)

// Each case is its own input once the ‹class|…› marks are taken out.
var cases = []struct{ language, marked string }{
	{"python", "‹nd|@torch.compile›\n‹k|def› ‹nf|f›(n: ‹nb|int›, x=‹m|1e-4›):  ‹c1|# it's \"a\"›\n  ‹s|\"\"\"a\n\"b\" \"\"\"›\n  ‹k|return› a @ b.‹nf|max›(‹sa|f›‹s|'\\'{n}'›, ‹kc|None›, x1)"},
	{"python", "x = ‹s|\"never closed›\n‹k|class› ‹nc|A›: ‹k|pass›"},
	{"go", "‹cm|/* a\nb */› ‹k|func› ‹nf|f›() ‹kt|error› { ‹k|return› ‹nf|g›(‹s|`a\\`›, ‹s|'\"'›, ‹m|0x1F›, a<b) } ‹c1|// c›"},
	{"cuda", "‹cp|#include› ‹cpf|<cuda.h>›\n‹k|__global__› ‹kt|void› ‹nf|k›() { i = ‹nb|threadIdx›.x < ‹m|1'000›; }"},
	{"bash", "‹c1|#!/bin/sh›\n‹nb|export› ‹nv|A›=‹s|\"a#b\"› ‹c1|# c›\nrun ‹na|--size› ‹m|8› \\\n  done a#b it\\'s ‹nv|$#› ‹nv|${#x}› | ‹k|while› ‹nb|read› l; ‹k|do› x; ‹k|done›"},
	{"sh", "cat ‹s|<<'END'\nit's\nEND›\n‹nb|echo› $((‹m|1› << n)) ‹s|'a\\'› ‹nv|$B›"},
	{"toml", "‹k|[a.b]› ‹c1|# c›\n‹nt|a-b› = [\n[‹m|1›, ‹m|2›]\n]\n‹nt|\"x y\"› = { ‹nt|1f1b.t› = ‹kc|true›, ‹nt|d› = ‹m|2024-01-02›, ‹nt|p› = ‹s|'a\\'› }"},
	{"json", `{‹nt|"a"›: [‹m|1.5e+3›, ‹kc|null›, ‹s|"b\""›]}`},
	{"yaml", "‹nt|a b›: it's http://x#y ‹c1|# c›\n‹nt|l›:\n  - ‹nt|run›: ‹s||\n      a: 'b\n\n      c›\n    ‹nt|n›: ‹m|-1.5›\n‹nt|f›: {‹nt|a›: ‹m|1›, ‹nt|b›: [‹kc|true›, x, ‹s|'y'›]}\n‹nt|é›: ‹nv|*ref›"},
	{"rust", "‹kd|let› x ‹o|=› ‹mi|1›;\n"},
	{"rs", "‹kd|let› x;\n"},
	{"rust", "let " + strings.Repeat("x", maxChromaLine) + "\n"},
	{"unheard-of", "let <b> & \"x\""},
}

var mark = regexp.MustCompile(`‹\w+\||›`)

func TestAppend(t *testing.T) {
	for _, c := range cases {
		out := Append(nil, c.language, mark.ReplaceAllString(c.marked, ""))
		if got := html.UnescapeString(span.ReplaceAllString(string(out), "‹$1|$2›")); got != c.marked {
			t.Errorf("%s:\n got %q\nwant %q", c.language, got, c.marked)
		}
	}
}

func FuzzScannerKeepsTheCode(f *testing.F) {
	for _, c := range cases {
		f.Add(mark.ReplaceAllString(c.marked, ""))
	}
	f.Fuzz(func(t *testing.T, code string) {
		code = strings.ToValidUTF8(code, "?")
		for _, language := range []string{"python", "go", "c", "sh", "toml", "json", "yaml"} {
			text := span.ReplaceAllString(string(Append(nil, language, code)), "$2")
			if strings.ContainsAny(text, `<>"`) || html.UnescapeString(text) != code {
				t.Errorf("%s: %q became %q", language, code, text)
			}
		}
	})
}

// BenchmarkHighlight gives the reason for the scanner. It times the cases whose language both know.
func BenchmarkHighlight(b *testing.B) {
	var languages, codes []string
	for _, c := range cases {
		if grammars[c.language] != nil && chromaLexers()[c.language] != nil {
			languages, codes = append(languages, c.language), append(codes, mark.ReplaceAllString(c.marked, "")+"\n")
		}
	}
	run := func(highlight func(html []byte, language, code string) []byte) func(*testing.B) {
		return func(b *testing.B) {
			var html []byte
			all := func() {
				for i, code := range codes {
					html = highlight(html[:0], languages[i], code)
				}
			}
			all() // chroma compiles its patterns on first use
			b.SetBytes(int64(len(strings.Join(codes, ""))))
			for b.Loop() {
				all()
			}
		}
	}
	b.Run("scanner", run(Append))
	b.Run("chroma", run(appendWithChroma))
}
