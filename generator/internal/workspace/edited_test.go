package workspace

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/library"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/site"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAPageServedEarlyIsThePageThatTheJoinMakes(t *testing.T) {
	const opening, links = "# A\n\n", "![plot](plot.svg) [gone](gone.md) [b](b.md)\n"
	for name, c := range map[string]struct {
		text  string
		early bool
	}{
		"more text":            {opening + links + "\nmore", true},
		"fewer links":          {opening + "[b](b.md)", true},
		"links reordered":      {opening + "[b](b.md) [gone](gone.md) ![plot](plot.svg)", true},
		"a link to a page":     {opening + "[c](x/c.md#Part) " + links, true},
		"a link outward":       {opening + "[out](https://example.org/?a=1&b) " + links, true},
		"links to new heading": {opening + "[here](#New) [here](a.md#New) " + links + "\n## New", true},
		"a new image":          {opening + "![other](other.svg) " + links, false},
		"a new broken link":    {opening + "[lost](lost.md) " + links, false},
		"a new title":          {"# Z\n\n" + links, true},
		"a new weight":         {"+++\nweight = 1\ndescription = 'D'\n+++\n" + opening + links, true},
		"a new tag":            {"+++\ntags = ['t']\n+++\n" + opening + links, false},
	} {
		t.Run(name, func(t *testing.T) {
			site := openSite(t, map[string]string{
				"content/a.md": opening + links, "content/b.md": "[a](a.md)",
				"content/x/c.md": "## Part", "content/plot.svg": "1", "content/other.svg": "2",
			})
			if early := site.edit("content/a.md", c.text); early != c.early {
				t.Errorf("served early: %v", early)
			}
		})
	}
}

func TestAPageWithANewTitleIsServedEarlyInItsNewPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	text := func(tag string) string {
		weight := []string{"", "", "", "weight = 1", "weight = 2"}[random.IntN(5)]
		return fmt.Sprintf("+++\ntitle = '%c'\ntags = ['%s']\n%s\n+++\n[home](/index.md)", 'A'+random.IntN(20), tag, weight)
	}
	// One tag has two spellings, and one folder has more pages than a sidebar or a listing shows.
	tags := map[string]string{"content/p.md": "GPU", "content/q.md": "gpu"}
	names := []string{"index", "404", "p", "q", "a", "x/index", "x/a", "x/y/index", "x/y/a", "x/y/b", "x/z/a", "lone/index", "many/index"}
	for i := range 110 {
		names = append(names, fmt.Sprint("many/", i))
	}
	files := map[string]string{}
	for i, name := range names {
		names[i] = "content/" + name + ".md"
		files[names[i]] = text(cmp.Or(tags[names[i]], "plain"))
	}
	site := openSite(t, files)
	for i := range 300 {
		name := names[random.IntN(20)]
		if !site.edit(name, fmt.Sprint(text(cmp.Or(tags[name], "plain")), i)) && tags[name] == "" {
			t.Fatalf("%s was not served early", name)
		}
	}
}

type openedSite struct {
	*testing.T
	root   string
	w      *Workspace
	joined *site.Site
}

func openSite(t *testing.T, files map[string]string) *openedSite {
	s := &openedSite{T: t, root: disk.RealPath(t.TempDir())}
	s.write("site.toml", `title = "W"`)
	for name, content := range files {
		s.write(name, content)
	}
	s.w = Open(Options{Root: s.root, Libraries: library.NewStore("")})
	s.joined = must(s.w.Site(t.Context()))
	return s
}

func (s *openedSite) write(name, content string) string {
	path := filepath.Join(s.root, filepath.FromSlash(name))
	if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(content), 0o666) != nil {
		s.Fatal("cannot write", path)
	}
	return path
}

// edit saves a page and reports whether it was served early. If so, it must equal the page that the join makes.
func (s *openedSite) edit(name, content string) (servedEarly bool) {
	var early []byte
	s.w.Edited = func(p *page.Page) {
		if file, ok := s.joined.Edited(p); ok {
			early = must(file.Make(nil))
		}
	}
	s.w.Notice([]string{s.write(name, content)})
	s.joined = must(s.w.Site(s.Context()))
	output, _ := page.OutputOf(name)
	file, _ := s.joined.Find(output)
	if joined := must(file.Make(nil)); early != nil && string(early) != string(joined) {
		s.Fatalf("the early %s is\n%s\nand the joined one\n%s", output, early, joined)
	}
	return early != nil
}
