package live_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/internal/module"
	"github.com/shardbook/shardbook/generator/internal/module/packing"
	"github.com/shardbook/shardbook/generator/live"
)

const (
	moduleBudget = 3_200_000
	tolerance    = 1e-9
	outOfDate    = "the committed module is out of date; run: go generate ./generator/internal/module"
)

func TestTheModuleIsWithinItsBudget(t *testing.T) {
	size := len(module.Core)
	for _, name := range module.Engines() {
		size += len(module.Part(name))
	}
	if size > moduleBudget {
		t.Errorf("the module is %d bytes gzipped, and may be %d", size, moduleBudget)
	}
}

// startModule gives the committed module's counterpart of Session.Handle, for a page with controls for these engines.
func startModule(t *testing.T, config wazero.RuntimeConfig, engines ...string) func([]byte) []byte {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	unzip := func(zipped []byte) []byte {
		reader, err := gzip.NewReader(bytes.NewReader(zipped))
		must(err)
		content, err := io.ReadAll(reader)
		must(err)
		return content
	}
	var parts [][]byte
	for _, name := range engines {
		if module.Part(name) == nil {
			t.Fatalf("%s\nit has no engine %s", outOfDate, name)
		}
		parts = append(parts, unzip(module.Part(name)))
	}
	ctx := t.Context()
	runtime := wazero.NewRuntimeWithConfig(ctx, config)
	t.Cleanup(func() { _ = runtime.Close(ctx) })
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	instance, err := runtime.InstantiateWithConfig(ctx, packing.Unpack(unzip(module.Core), parts...), wazero.NewModuleConfig().WithStartFunctions("_initialize").WithStderr(os.Stderr))
	must(err)
	call := func(name string, args ...uint64) uint32 {
		results, err := instance.ExportedFunction(name).Call(ctx, args...)
		must(err)
		return uint32(results[0])
	}
	return func(message []byte) []byte {
		instance.Memory().Write(call("reserve", uint64(len(message))), message)
		size := call("handle")
		reply, _ := instance.Memory().Read(call("reply"), size)
		return reply
	}
}

// comparingPage fails if the module's reply differs from the native one, in its values, form, tables or charts.
func comparingPage(t *testing.T, files engine.Memory, committed func([]byte) []byte) *page {
	p, native := newPage(t, files), live.NewSession().Handle
	p.handle = func(message []byte) []byte {
		reply := native(slices.Clone(message))
		if difference := differ(string(committed(message)), string(reply)); difference != "" {
			t.Fatalf("%s\nasked %.300s\n%s", outOfDate, message, difference)
		}
		return reply
	}
	return p
}

// Compiling the module takes far longer than interpreting one change.
func TestEachEngineRunsWithOnlyItsOwnPart(t *testing.T) {
	files := sampleFiles(t)
	for _, name := range analyses.Names() {
		t.Run(name, func(t *testing.T) {
			s := scenarios()[slices.IndexFunc(scenarios(), func(s scenario) bool { return s.engine == name })]
			p := comparingPage(t, files, startModule(t, wazero.NewRuntimeConfigInterpreter(), name))
			if got := p.add(name, s.body).change(s.changes); got.Outcome == "" {
				t.Errorf("no result: %s", got.Problem)
			}
		})
	}
}

func TestTheModuleAnswersAsTheNativeEnginesDo(t *testing.T) {
	config := wazero.NewRuntimeConfig()
	if dir, err := os.UserCacheDir(); err == nil {
		compiled, err := wazero.NewCompilationCacheWithDir(filepath.Join(dir, "shardbook-tests"))
		if err != nil {
			t.Fatal(err)
		}
		config = config.WithCompilationCache(compiled)
	}
	p := comparingPage(t, sampleFiles(t), startModule(t, config, analyses.Names()...))
	succeed := func(got answer) {
		if got.Outcome == "" {
			t.Errorf("no result: %s%s", got.Problem, between(got.Form, `role="alert"`, "</p>"))
		}
	}
	for _, s := range scenarios() {
		b := p.add(s.engine, s.body)
		succeed(b.change(s.changes))
		for name := range s.changes {
			b.change(changes{name: "[-1]"})
		}
	}
	for _, name := range []string{"topology", "schedule"} {
		var cases []struct{ Params param.Table }
		if err := json.Unmarshal(fromRoot(t, "testdata/"+name+"/reference.json"), &cases); err != nil || len(cases) == 0 {
			t.Fatal("no reference cases: ", err)
		}
		for _, c := range cases {
			keys := c.Params.Without("strategy").With(param.Entry{Key: "strategies", Value: c.Params.Get("strategy")})
			succeed(p.add(name, "id = 'a'\n"+keys.TOML()).change(nil))
		}
	}
	p.add("schedule", "").ask(live.Request{Export: "1f1b_interleave.trace.json"}, nil)
	for _, e := range analyses.Engines {
		if !e.Uploads {
			continue
		}
		b, results := p.add(e.Name, "id = 'a'\nupload = true"), 0
		for name, content := range filesToDrop(t, e) {
			if b.upload(nil, filepath.Base(name), string(content)).Outcome != "" {
				results++
			}
		}
		if results == 0 {
			t.Errorf("%s read none of its files", e.Name)
		}
	}
}

// filesToDrop gives the files of an engine's examples, of its reference cases and of its manual page.
func filesToDrop(t *testing.T, e *engine.Engine) engine.Memory {
	files, err := engine.ExampleFiles(e.Examples...)
	if err != nil {
		t.Fatal(err)
	}
	folders := []string{"../../testdata", "../../content/docs/engines/data"}
	if corpus := os.Getenv("SHARDBOOK_CORPUS"); corpus != "" {
		folders = append(folders, filepath.Join(corpus, "data"))
	}
	for _, folder := range folders {
		paths, _ := filepath.Glob(filepath.Join(folder, e.Name, "*")) // the pattern is valid
		for _, path := range paths {
			if content, err := os.ReadFile(path); err == nil {
				files[path] = content
			}
		}
	}
	return files
}

// differ shows where two texts part, other than in the last digits of a number.
func differ(got, want string) string {
	for i, j := 0, 0; i < len(got) || j < len(want); {
		a, b := tokenAt(got, i), tokenAt(want, j)
		if a != b && !areClose(a, b) {
			return fmt.Sprintf(" got …%.240s\nwant …%.240s", got[max(0, i-120):], want[max(0, j-120):])
		}
		i, j = i+len(a), j+len(b)
	}
	return ""
}

// tokenAt gives the unsigned number at a place, or else the byte.
func tokenAt(text string, start int) string {
	isDigit := func(at int) bool { return at < len(text) && text[at] >= '0' && text[at] <= '9' }
	end := min(start+1, len(text))
	for isDigit(start) && end < len(text) {
		isExponent := text[end] == 'e' && (isDigit(end+1) || isDigit(end+2)) || text[end-1] == 'e'
		if !isDigit(end) && !isExponent && (text[end] != '.' || !isDigit(end+1)) {
			break
		}
		end++
	}
	return text[start:end]
}

func areClose(a, b string) bool {
	x, xErr := strconv.ParseFloat(a, 64)
	y, yErr := strconv.ParseFloat(b, 64)
	return xErr == nil && yErr == nil && math.Abs(x-y) <= tolerance*max(x, y)
}
