package search

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/shardbook/shardbook/generator/internal/markdown"
)

func termsOf(text string) []string {
	var terms []string
	new(tokenizer).tokenize(text, func(term []byte) { terms = append(terms, string(term)) })
	return terms
}

func TestTokenize(t *testing.T) {
	for text, want := range map[string]string{
		"Zero-Bubble, v2.6.0 at 41.5 ms.": "zero bubble -zerobubble v2.6.0 at 41.5 ms",
		"Größe café Ёж ＧＰＵ ΟΔΟΣ":          "grosse cafe еж gpu οδοσ",
		`tp=8 micro_batch = ["4"] a == b`: "tp 8 =tp=8 micro batch -microbatch 4 =micro_batch=4 a b",
		"all-to-all 2025-03 a - b":        "all to -allto all -toall -alltoall 2025 03 a b",
		"用NCCL通信量。":                       "用 nccl 通信 信量 量",
		"バス 통신을":                          "バス ス 통신 신을 을",
		strings.Repeat("é", 2*maxTerm):    strings.Repeat("e", maxTerm),
	} {
		if got := strings.Join(termsOf(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// wiki makes pages whose words follow Zipf's law.
func wiki(pages, words int) []Page {
	zipf := rand.NewZipf(rand.New(rand.NewSource(1)), 1.1, 4, 50_000)
	all := make([]Page, pages)
	for i := range all {
		var text strings.Builder
		for range words {
			fmt.Fprintf(&text, "word%d ", zipf.Uint64())
		}
		all[i] = Page{URL: fmt.Sprintf("p%d.html", i), Title: fmt.Sprint("Page ", i), Sections: []markdown.Section{{Text: text.String()}}}
	}
	return all
}

func readFile[T any](t *testing.T, files []File, name string) (content T) {
	t.Helper()
	i := slices.IndexFunc(files, func(f File) bool { return f.Path == folder+name+".js" })
	if i < 0 {
		t.Fatalf("no file %s", name)
	}
	_, data, _ := bytes.Cut(files[i].Content, []byte(`"]=`))
	if err := json.Unmarshal(data, &content); err != nil {
		t.Fatal(err)
	}
	return content
}

func TestFilesAreSmallAndHoldEverything(t *testing.T) {
	pages := append(wiki(300, 300), wiki(1, 30_000)...)
	pages = append(pages, Page{Sections: []markdown.Section{{Text: "a" + strings.Repeat("通", 20_000)}}})
	files := Index(pages)
	for _, f := range files {
		if len(f.Content) > maxTermFile+100 {
			t.Errorf("%s has %d bytes", f.Path, len(f.Content))
		}
	}
	e := readFile[entry](t, files, entryName)
	var got, want strings.Builder
	for i, name := range e.TextFiles {
		documents := readFile[[]document](t, files, name)
		if len(documents) != e.TextCounts[i] {
			t.Errorf("%s has %d documents, not %d", name, len(documents), e.TextCounts[i])
		}
		for _, d := range documents {
			got.WriteString(d.Passages[0].Text)
		}
	}
	for _, page := range pages {
		want.WriteString(page.Sections[0].Text)
	}
	if got.String() != want.String() || e.Documents-len(e.Continued) != len(pages) {
		t.Errorf("%d of %d bytes of text, in %d documents", got.Len(), want.Len(), e.Documents)
	}
	if len(e.FirstTerms) < 2 || !slices.IsSorted(e.FirstTerms) {
		t.Errorf("first terms: %q", e.FirstTerms)
	}
}

func TestOnlyTheEntryKeepsItsNameWhenItChanges(t *testing.T) {
	pages := wiki(200, 100)
	before := Index(pages)
	if !reflect.DeepEqual(before, Index(pages)) {
		t.Fatal("two indexes of the same pages differ")
	}
	pages[7].Title = "Renamed"
	for _, f := range Index(pages) {
		for _, old := range before {
			if f.Path == old.Path && bytes.Equal(f.Content, old.Content) == (f.Path == "assets/search/index.js") {
				t.Errorf("%s: same name, and same content is %t", f.Path, bytes.Equal(f.Content, old.Content))
			}
		}
	}
}

func TestTheIndexIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, pages := range [][]Page{wiki(2, 50), wiki(100, 50)} {
		runtime.GOMAXPROCS(1)
		want := Index(pages)
		if runtime.GOMAXPROCS(5); !reflect.DeepEqual(Index(pages), want) {
			t.Errorf("the index of %d pages differs", len(pages))
		}
	}
}

func TestEmptySiteHasListsToRead(t *testing.T) {
	if files := Index(nil); len(files) != 1 || bytes.Contains(files[0].Content, []byte("null")) {
		t.Errorf("%s", files)
	}
}

func FuzzTokenize(f *testing.F) {
	f.Add("Größe tp = \"8\" 通信 3.5 a_b=c \xff")
	f.Fuzz(func(t *testing.T, text string) {
		for _, term := range termsOf(text) {
			if term == "" || string(appendTerm(nil, term)) != string(encode(term)) || !utf8.ValidString(term) || utf8.RuneCountInString(term) > 2*maxTerm+2 {
				t.Errorf("term %q", term)
			}
		}
	})
}

func BenchmarkIndex(b *testing.B) {
	pages := wiki(10_000, 450)
	b.ReportAllocs()
	for b.Loop() {
		Index(pages)
	}
}
