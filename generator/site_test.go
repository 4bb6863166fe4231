package generator_test

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/shardbook/shardbook/generator"
)

// patience is how long a test waits for a change to show. It is no measure of speed.
const patience = 60 * time.Second

// Windows refuses to move a folder while one inside it is watched, so these tests poll there.
const watchesPinFolders = runtime.GOOS == "windows"

// A folder is a site on disk that a test edits.
type folder struct {
	testing.TB
	root string
}

func newSite(t testing.TB, files map[string]string) folder {
	f := folder{t, t.TempDir()}
	f.write("site.toml", `title = "W"`)
	for name, content := range files {
		f.write(name, content)
	}
	return f
}

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) path(name string) string { return filepath.Join(f.root, filepath.FromSlash(name)) }

func (f folder) write(name, content string) {
	f.Helper()
	f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
	f.must(os.WriteFile(f.path(name), []byte(content), 0o666))
}

func (f folder) move(from, to string) {
	f.Helper()
	f.must(robustio.Rename(f.path(from), f.path(to)))
}

func (f folder) saveAtomically(name, content string) {
	f.Helper()
	f.write(name+".tmp", content)
	f.move(name+".tmp", name)
}

// tree reads a built site. A file that goes while it is being read is just left out.
func tree(dir string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if content, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			files[name] = string(content)
		}
		return nil
	})
	return files
}

// eventually waits until check has no complaint.
func eventually(t testing.TB, check func() (complaint string)) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for complaint := check(); complaint != ""; complaint = check() {
		if time.Now().After(deadline) {
			t.Fatal(complaint)
		}
		time.Sleep(time.Millisecond)
	}
}

// background runs work until the test ends.
func background(t testing.TB, work func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := work(ctx); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
}

// A preview is a running server.
type preview struct {
	folder
	url string

	mutex    sync.Mutex
	rebuilds []generator.Summary
}

func (f folder) serve(o generator.Options) *preview {
	f.Helper()
	p, urls := &preview{folder: f}, make(chan string, 100)
	o.Root, o.Poll = f.root, o.Poll || watchesPinFolders
	background(f.TB, func(ctx context.Context) error {
		return generator.Serve(ctx, o, "127.0.0.1:0", generator.Listener{
			Serving: func(url string) { urls <- url },
			Notice:  func(message string) { f.Log(message) },
			Rebuilt: func(summary generator.Summary) {
				p.mutex.Lock()
				defer p.mutex.Unlock()
				p.rebuilds = append(p.rebuilds, summary)
			},
		})
	})
	select {
	case p.url = <-urls:
	case <-time.After(patience):
		f.Fatal("the preview did not start")
	}
	return p
}

func (p *preview) history() []generator.Summary {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.rebuilds
}

func (p *preview) send(request *http.Request) (status int, body string) {
	p.Helper()
	response, err := http.DefaultClient.Do(request)
	p.must(err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	p.must(err)
	return response.StatusCode, string(content)
}

func (p *preview) get(path string) (status int, body string) {
	p.Helper()
	request, err := http.NewRequest(http.MethodGet, p.url+path, nil)
	p.must(err)
	return p.send(request)
}

// await waits until a page has some status and holds some text or, after "!", does not.
func (p *preview) await(path string, status int, text string) {
	p.Helper()
	text, absent := strings.CutPrefix(text, "!")
	eventually(p.TB, func() string {
		if got, body := p.get(path); got != status || strings.Contains(body, text) == absent {
			return path + " never changed as expected for " + text + "; last " + http.StatusText(got) + ":\n" + body
		}
		return ""
	})
}
