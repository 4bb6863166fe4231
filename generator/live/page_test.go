package live_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/directive"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/live"
)

// A page stands in for both the build and the script: it publishes directives, and asks for them again.
type page struct {
	testing.TB
	files     engine.Memory
	handle    func([]byte) []byte
	scope     directive.Scope
	published map[string]live.Payload
	count     int
}

func newPage(t testing.TB, files engine.Memory) *page {
	return &page{
		TB: t, files: files, handle: live.NewSession().Handle, published: map[string]live.Payload{},
		scope: directive.Scope{Presets: directive.Presets{}, Earlier: map[string]*directive.Outcome{}},
	}
}

// A built is a directive as the build leaves it.
type built struct {
	live.Payload
	page              *page
	form, body, setup string
	parts             []figure.Part
}

func (p *page) try(name, body string) (*built, error) {
	e := analyses.Find(name)
	written, unparsed := param.ParseTOML(body, 1)
	d, unknown := directive.New(e, written)
	if problems := append(unparsed, unknown...); problems != nil {
		return nil, problems
	}
	p.count++
	frame := figure.Options{DOMID: fmt.Sprint("analysis.", p.count), Inline: true}
	publisher := live.NewPublisher(d, frame.DOMID, p.scope, p.published)
	outcome, computed, err := d.Run(p.scope, publisher.Watch(func(params param.Set) (engine.Dataset, error) { return e.Read(params, p.files) }))
	if err != nil {
		return nil, err
	}
	view, err := d.View(computed)
	if err != nil {
		return nil, err
	}
	drawn, published, err := publisher.Render(outcome.Given, view, frame)
	p.scope.Earlier[d.ID], p.published[d.ID] = outcome, published
	b := &built{Payload: published, page: p, parts: drawn.Parts, body: between(drawn.HTML, `<div class="sb-body">`, "</div></figure>")}
	controls := between(drawn.HTML, `<div class="sb-controls">`, `</div><div class="sb-body">`)
	b.form, b.setup, _ = strings.Cut(strings.TrimSuffix(controls, "</script>"), `<script type="application/json">`)
	return b, err
}

func (p *page) add(name, body string) *built {
	p.Helper()
	b, err := p.try(name, body)
	if err != nil {
		p.Fatal(err)
	}
	return b
}

func between(text, start, end string) string {
	_, text, _ = strings.Cut(text, start)
	text, _, _ = strings.Cut(text, end)
	return text
}

type answer struct {
	live.Response
	body string
}

type changes = map[string]string

func (b *built) change(wanted changes) answer { return b.ask(live.Request{Changes: wanted}, nil) }

// upload asks with a reader's files, given as pairs of name and content.
func (b *built) upload(wanted changes, files ...string) answer {
	b.page.count++
	upload := &live.Upload{Figure: "f", Serial: b.page.count}
	var attached []byte
	for i := 0; i < len(files); i += 2 {
		upload.Files, attached = append(upload.Files, live.File{Name: files[i], Size: len(files[i+1])}), append(attached, files[i+1]...)
	}
	return b.ask(live.Request{Changes: wanted, Upload: upload}, attached)
}

func (b *built) ask(request live.Request, attached []byte) answer {
	b.page.Helper()
	request.Setup = b.setup
	got := b.send(request, nil)
	if !got.NeedsData {
		return got
	}
	if request.Attached = true; request.Upload == nil {
		attached = []byte(strings.ReplaceAll(between(string(b.parts[0].Content), "]='", "';\n"), `\\`, `\`))
	}
	return b.send(request, attached)
}

func (b *built) send(request live.Request, attached []byte) (got answer) {
	b.page.Helper()
	line, err := json.Marshal(request)
	if err != nil {
		b.page.Fatal(err)
	}
	line, body, _ := bytes.Cut(b.page.handle(append(append(line, '\n'), attached...)), []byte("\n"))
	if err := json.Unmarshal(line, &got.Response); err != nil {
		b.page.Fatal(err)
	}
	got.body = string(body)
	return got
}

// fromRoot reads a file of the repository.
func fromRoot(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "..", filepath.FromSlash(name)))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func sampleFiles(t testing.TB) engine.Memory {
	files, err := engine.ExampleFiles(analyses.Examples()...)
	if err != nil {
		t.Fatal(err)
	}
	maps.Copy(files, engine.Memory{
		"trace.csv":   fromRoot(t, "testdata/network/synthetic_2k.csv"),
		"board.csv":   fromRoot(t, "content/docs/engines/data/leaderboard/synthetic-24gb.csv"),
		"kernels.csv": []byte("kernel,n,ms,mb,host\na,1,2,5,node-7\na,2,4,6,node-7\nb,1,1,7,node-7\nb,2,3,8,node-7\n"),
	})
	return files
}

const kernels = "data = 'kernels.csv'\nx = 'n'\ny = 'ms'\nseries_by = 'kernel'\n"

func mustHold(t testing.TB, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(text, piece) {
			t.Errorf("no %q in %.1500q", piece, text)
		}
	}
}

// mustShow holds an answer to the body that a build gives for another directive.
func mustShow(t testing.TB, got answer, files engine.Memory, name, body string) {
	t.Helper()
	if got.Problem != "" || got.Invalid {
		t.Fatalf("%s: no result: %s%s", name, got.Problem, between(got.Form, `role="alert"`, "</p>"))
	}
	if difference := differ(figureID.ReplaceAllString(got.body, ""), figureID.ReplaceAllString(newPage(t, files).add(name, body).body, "")); difference != "" {
		t.Errorf("%s differs from a build of %q: %s", name, body, difference)
	}
}
