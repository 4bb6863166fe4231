package generator_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/shardbook/shardbook/generator"
	"github.com/shardbook/shardbook/generator/internal/page"
)

// An author makes random changes to a site, mistakes among them.
type author struct {
	folder
	*rand.Rand
}

func (a author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }
func (a author) dir() string                   { return a.pick("content", "content/x", "content/y", "content/x/z") }
func (a author) page() string {
	return a.dir() + "/" + a.pick("a.md", "b.md", "c.md", "index.md", "README.md")
}

func (a author) text() string {
	text := fmt.Sprintf("+++\ntitle = 'T%d'\nweight = %d\ntags = ['%s']\n%s\n+++\n## %s\n", a.IntN(9), a.IntN(3), a.pick("p", "q", "Q"),
		a.pick("", "", "", "draft = true", "aliases = ['old.html']", "date = 'never'"), a.pick("One", "Two"))
	for range a.IntN(4) {
		text += "\n" + a.pick(
			fmt.Sprintf("[link](%s#one)", strings.TrimPrefix(a.page(), "content")),
			"![plot](plot.svg) ![logo](/logo.svg)",
			"```topology\nid = 't'\nuse = 'c'\n```\n\n{{ t.dp }}",
			"```network\nid = 'n'\ndata = '"+a.pick("*.csv", "/data/*.csv", "../1.csv")+"'\nshow = 'headline'\n```\n\n{{ n.total_bytes }}",
			"```compare\n```",
			"<blink>html</blink>",
		) + "\n"
	}
	return text
}

// change ignores failures such as moving a folder into itself: those are just no change.
func (a author) change() {
	switch a.IntN(20) {
	case 17, 18, 19:
		a.shuffleFolders()
	case 14, 15, 16: // the commonest edit, for which the preview has a short cut
		name := a.page()
		if old, err := os.ReadFile(a.path(name)); err == nil {
			a.write(name, fmt.Sprintf("%s\n\n## More %d\n", old, a.IntN(9)))
		}
	case 0, 1, 2, 3:
		a.write(a.page(), a.text())
	case 4:
		a.saveAtomically(a.page(), a.text())
	case 5:
		_ = os.Rename(a.path(a.page()), a.path(a.page()))
	case 6:
		_ = os.Rename(a.path(a.pick(a.dir(), "data")), a.path(a.pick(a.dir(), "data")))
	case 7:
		_ = os.RemoveAll(a.path(a.pick(a.page(), a.page(), a.dir()+"/1.csv", "content/y", "static", "themes")))
	case 8, 9:
		a.write(a.pick(a.dir(), "data")+a.pick("/1.csv", "/2.csv"), trace(100+a.IntN(900)))
	case 10:
		a.write(a.pick(a.dir()+"/plot.svg", "static/logo.svg"), fmt.Sprint(100+a.IntN(900)))
	case 11:
		a.write("themes/default/"+a.pick("layouts/footer.html", "styles/custom.css"), fmt.Sprintf("p{order:%d}", a.IntN(9)))
	default:
		a.saveAtomically("site.toml", fmt.Sprintf("title = 'S%d'\nunsafe_html = %s\n[presets.%s]\ntp = %d",
			a.IntN(2), a.pick("true", "false"), a.pick("c", "c", "c", "d"), 1+a.IntN(4)))
	}
}

// shuffleFolders moves, swaps and deletes folders with no pause, faster than a watcher can follow.
func (a author) shuffleFolders() {
	for range 1 + a.IntN(5) {
		one, other, aside := a.path(a.dir()), a.path(a.dir()), a.path(a.pick("content/aside", "content/y/aside", "aside"))
		_ = os.Rename(one, aside)
		switch a.IntN(3) {
		case 0:
			_ = os.Rename(other, one)
			_ = os.Rename(aside, other)
		case 1:
			_ = os.Rename(aside, one)
		}
		_ = os.RemoveAll(aside)
		a.write(a.page(), a.text())
	}
}

// fsnotify reports an error, holding its lock, when a folder is gone before it hears of its move.
func TestAPreviewOutlivesFoldersThatMoveAndGo(t *testing.T) {
	const folders = 200
	site := newSite(t, map[string]string{"content/page.md": "first"})
	served := site.serve(generator.Options{})
	save := func(text string) {
		site.write("content/page.md", text)
		served.await("page.html", ok, text)
	}
	for try := range 8 {
		for i := range folders {
			site.must(os.Mkdir(site.path(fmt.Sprint("content/a", i)), 0o777))
		}
		save(fmt.Sprint("made-", try))
		for i := range folders {
			site.move(fmt.Sprint("content/a", i), "content/b")
			site.must(os.Remove(site.path("content/b")))
		}
		save(fmt.Sprint("gone-", try))
	}
}

func TestWatchingAndPreviewingEqualACleanBuild(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			a := author{newSite(t, nil), rand.New(rand.NewPCG(seed, 0))}
			for range 20 {
				a.change()
			}
			o := generator.Options{Root: a.root, KeepGoing: true, Drafts: true, Poll: watchesPinFolders}
			served := a.serve(o)
			background(t, func(ctx context.Context) error {
				return generator.Watch(ctx, o, generator.Listener{Rebuilt: func(generator.Summary) {}, Notice: func(message string) { t.Log(message) }})
			})
			for round := range 15 {
				for range 1 + a.IntN(4) {
					a.change()
				}
				clean := generator.Options{Root: a.root, Out: t.TempDir(), KeepGoing: true, Drafts: true, NoCache: true}
				summary, _ := generator.Build(t.Context(), clean)
				if !summary.Written {
					t.Fatalf("round %d: %v", round, summary.Problems)
				}
				want := tree(clean.Out)
				eventually(t, func() string { return differences(round, tree(a.path("public")), want) })
				eventually(t, func() string { return served.differences(round, want, summary) })
			}
		})
	}
}

func differences(round int, got, want map[string]string) string {
	if maps.Equal(got, want) {
		return ""
	}
	for name := range want {
		if got[name] != want[name] {
			return fmt.Sprintf("round %d: %s is\n%.3000s\nand a clean build has\n%.3000s", round, name, got[name], want[name])
		}
		delete(got, name)
	}
	return fmt.Sprintf("round %d: stale files %.300q", round, got)
}

func (p *preview) differences(round int, want map[string]string, clean generator.Summary) string {
	if history := p.history(); history[len(history)-1].Problems.Error() != clean.Problems.Error() {
		return fmt.Sprintf("round %d: the preview reports\n%v\nand a clean build\n%v", round, history[len(history)-1].Problems, clean.Problems)
	}
	for name, content := range want {
		if strings.HasPrefix(name, ".shardbook/") {
			continue
		}
		_, body := p.get(page.Escape(name))
		if end := strings.LastIndex(content, "</body>"); path.Ext(name) == ".html" && end >= 0 {
			content, body = content[:end], body[:min(end, len(body))] // the preview adds its script there
		}
		if body != content {
			return fmt.Sprintf("round %d: the preview's %s is\n%.3000s\nand a clean build has\n%.3000s", round, name, body, content)
		}
	}
	return ""
}

func TestBuildsAtOnceLeaveOneWholeSite(t *testing.T) {
	out := t.TempDir()
	var sites []folder
	var wants []map[string]string
	for _, name := range []string{"a", "b"} {
		files := map[string]string{}
		for i := range 40 {
			files[fmt.Sprintf("content/%s/%d.md", name, i)] = name
			files[fmt.Sprintf("content/both/%d.md", i)] = name
		}
		site := newSite(t, files)
		_, err := generator.Build(t.Context(), generator.Options{Root: site.root})
		site.must(err)
		sites, wants = append(sites, site), append(wants, tree(site.path("public")))
	}
	var builds sync.WaitGroup
	for i := range 8 {
		builds.Go(func() {
			if _, err := generator.Build(t.Context(), generator.Options{Root: sites[i%2].root, Out: out}); err != nil {
				t.Error(err)
			}
		})
	}
	builds.Wait()
	if got := tree(out); !maps.Equal(got, wants[0]) && !maps.Equal(got, wants[1]) {
		t.Error("the folder holds a mixture of the two sites")
	}
}

func TestPagesDoNotGrowWithTheSite(t *testing.T) {
	size := func(pages int) int {
		files := map[string]string{"content/hub.md": "+++\ntags = ['t']\n+++\nhub"}
		for i := range pages {
			files[fmt.Sprintf("content/%s%04d.md", []string{"p", "f"}[i%2], i)] = "+++\ntags = ['t']\n+++\n[hub](hub.md)"
			files[fmt.Sprintf("content/d%04d/a.md", i)] = ""
		}
		site := newSite(t, files)
		_, err := generator.Build(t.Context(), generator.Options{Root: site.root, Strict: true})
		site.must(err)
		largest := 0
		for name, content := range tree(site.path("public")) {
			if path.Ext(name) == ".html" {
				largest = max(largest, len(content))
			}
		}
		return largest
	}
	if small, large := size(110), size(440); large > small+small/50 {
		t.Errorf("the largest page grew from %d to %d bytes", small, large)
	}
}
