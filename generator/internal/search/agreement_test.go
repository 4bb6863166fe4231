package search_test

import (
	"math/rand"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/shardbook/shardbook/generator/internal/browser"
	"github.com/shardbook/shardbook/generator/internal/search"
)

// sampleTexts has each character that Go's Unicode tables know, and random runs of the pieces for which there are rules.
func sampleTexts() (texts []string) {
	var row []rune
	for c := range rune(unicode.MaxRune) {
		// A browser may know a later Unicode. Han and Hangul are many, and all alike.
		if !unicode.IsGraphic(c) && !unicode.Is(unicode.Cf, c) || unicode.In(c, unicode.Han, unicode.Hangul) && c%64 > 0 && c%64 < 63 {
			continue
		}
		if row = append(row, 'a', c, ' '); len(row) >= 3*32 {
			texts, row = append(texts, string(row)), nil
		}
	}
	pieces := []string{
		"a", "Tp", "8", "0", ".", "=", " ", " ", "-", "_", `"`, "'", "[", ":", "\n", "É", "e\u0301", "ß", "İ", "Σ", "１", "．", "＝", "½", "ﬁ",
		"通", "信", "ｶ", "통", "ส", "𠀀", "𐐀", "🚀", "\u00ad", "\u0301", "٣", strings.Repeat("x", 47),
	}
	random := rand.New(rand.NewSource(1))
	for range 5000 {
		var text strings.Builder
		for range 1 + random.Intn(12) {
			text.WriteString(pieces[random.Intn(len(pieces))])
		}
		texts = append(texts, text.String())
	}
	return append(texts, string(row))
}

// A term that the index and a query spell differently can never be found.
func TestTheThemeFindsTheSameTerms(t *testing.T) {
	browser.Require(t)
	bundle := api.Build(api.BuildOptions{EntryPoints: []string{"../../../themes/default/scripts/search/tokenize.ts"}, Bundle: true, GlobalName: "theme"})
	if len(bundle.Errors) > 0 {
		t.Fatal(bundle.Errors)
	}
	site := browser.Write(t, map[string]string{
		"index.html":  `<!doctype html><meta charset="utf-8"><script src="tokenize.js"></script>`,
		"tokenize.js": string(bundle.OutputFiles[0].Contents),
	})
	texts := sampleTexts()
	found := browser.Eval[[][]string](browser.Open(t, site.OnDisk()+"index.html"), `%s.map(text => theme.tokenize(text).map(token => token.term))`, texts)
	if len(found) != len(texts) {
		t.Fatalf("%d answers for %d texts", len(found), len(texts))
	}
	differences := 0
	for i, text := range texts {
		if want := search.TermsOf(text); !slices.Equal(found[i], want) && differences < 5 {
			differences++
			t.Errorf("%+q\n        Go: %+q\nTypeScript: %+q", text, want, found[i])
		}
	}
}
