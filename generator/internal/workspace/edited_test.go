package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/library"
	"github.com/shardbook/shardbook/generator/internal/page"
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
		"a new title":          {"# Z\n\n" + links, false},
	} {
		t.Run(name, func(t *testing.T) {
			root := disk.RealPath(t.TempDir())
			write := func(name, content string) string {
				path := filepath.Join(root, filepath.FromSlash(name))
				if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(content), 0o666) != nil {
					t.Fatal("cannot write", path)
				}
				return path
			}
			for name, content := range map[string]string{
				"site.toml": `title = "W"`, "content/a.md": opening + links, "content/b.md": "[a](a.md)",
				"content/x/c.md": "## Part", "content/plot.svg": "1", "content/other.svg": "2",
			} {
				write(name, content)
			}
			w := Open(Options{Root: root, Libraries: library.NewStore("")})
			before := must(w.Site(t.Context()))

			var early []byte
			w.Edited = func(p *page.Page) {
				if file, ok := before.Edited(p); ok {
					early = must(file.Make(nil))
				}
			}
			w.Notice([]string{write("content/a.md", c.text)})
			file, _ := must(w.Site(t.Context())).Find("a.html")
			if joined := must(file.Make(nil)); (early != nil) != c.early {
				t.Errorf("served early: %v", early != nil)
			} else if c.early && string(early) != string(joined) {
				t.Errorf("the early page is\n%s\nand the joined one\n%s", early, joined)
			}
		})
	}
}
