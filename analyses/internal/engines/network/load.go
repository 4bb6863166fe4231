package network

import (
	"bytes"
	"errors"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/network/kineto"
	"github.com/shardbook/shardbook/analyses/internal/engines/network/xspace"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/textfile"
)

const (
	maxProfiles = 32
	// Reading stops once this many files have failed, since a folder's files tend to fail alike.
	maxFailures = 10
)

// A notTrace is the error of a file that is sound, as far as we know, but something else.
type notTrace struct{ error }

func load(p param.Set, files engine.Files) (engine.Dataset, error) {
	sources, err := engine.Sources(p, files, "data")
	switch {
	case err != nil:
		return nil, err
	case len(sources) == 0:
		return nil, diag.Key("data", "data names no files")
	case len(sources) > maxProfiles:
		return nil, diag.Key("data", "data has %d labels; the limit is %d, and files listed under one label merge", len(sources), maxProfiles)
	}
	l := loader{files: &guardedFiles{Files: files}, decimal: p.Text(tabular.DecimalParam.Name), named: map[string]bool{}}
	l.noteNames(p.Raw("data"))
	var data dataset
	for _, source := range sources {
		data = append(data, l.readSource(source))
	}
	if len(l.problems) > 0 {
		return nil, l.problems
	}
	return data, nil
}

// guardedFiles lets several goroutines open files.
type guardedFiles struct {
	engine.Files
	turn sync.Mutex
}

func (g *guardedFiles) Open(name string) (io.ReadSeekCloser, error) {
	g.turn.Lock()
	defer g.turn.Unlock()
	return g.Files.Open(name)
}

type loader struct {
	files    engine.Files
	decimal  string
	named    map[string]bool // the last part of each path as the author wrote it
	problems diag.List
}

func (l *loader) noteNames(data any) {
	switch data := data.(type) {
	case string:
		l.named[path.Base(data)] = true
	case []any:
		for _, item := range data {
			l.noteNames(item)
		}
	case param.Table:
		for _, entry := range data {
			l.noteNames(entry.Value)
		}
	}
}

// readSource reads a few files at a time, and merges them in the order of their names.
func (l *loader) readSource(source engine.Source) *profile {
	merged := newProfile(source.Label)
	for names := range slices.Chunk(source.Files, runtime.GOMAXPROCS(0)) {
		parts, errs := make([]*profile, len(names)), make([]error, len(names))
		var group sync.WaitGroup
		for i, name := range names {
			group.Go(func() { parts[i], errs[i] = l.readFile(name) })
		}
		group.Wait()
		for i, err := range errs {
			if len(l.problems) >= maxFailures {
				return merged
			}
			if other, ok := errors.AsType[notTrace](err); ok {
				if err = other.error; len(source.Files) > 1 && l.isAside(names[i]) {
					merged.OtherFiles++
					continue
				}
			}
			if err == nil {
				err = merged.merge(parts[i])
			}
			l.problems = append(l.problems, diag.From(err).In(names[i])...)
		}
	}
	if merged.Files == 0 && len(l.problems) == 0 {
		l.problems = append(l.problems, diag.Entry("data", source.Label, "none of the %d files is a trace; %s", merged.OtherFiles, formatsRead))
	}
	return merged
}

// isAside tells a README or a log, which a folder or a glob brought along,
// from a trace that has gone wrong.
func (l *loader) isAside(name string) bool {
	switch path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")) {
	case ".pb", ".json", ".csv", ".tsv":
		return false
	}
	return !l.named[path.Base(name)]
}

const formatsRead = "network reads XSpace (.xplane.pb), PyTorch profiles (.json) and CSV"

// readFile picks a reader by what the file starts with, never by its name.
func (l *loader) readFile(name string) (*profile, error) {
	open := func() (io.ReadCloser, error) { return input.Open(l.files, name) }
	file, err := open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 4096))
	if err != nil {
		return nil, err
	}

	var read *profile
	switch text := bytes.TrimSpace(textfile.Decode(head)); {
	case len(head) == 0:
		err = notTrace{errors.New("is empty")}
	case isText(text) && bytes.HasPrefix(text, []byte("{")):
		source := io.MultiReader(bytes.NewReader(head), file)
		if !bytes.HasPrefix(bytes.TrimSpace(head), text[:min(len(text), 2)]) {
			source = textfile.NewReader(source) // a byte order mark, or UTF-16
		}
		read, err = readKineto(source)
	case isText(text) && isJSONList(text):
		err = notTrace{kineto.ErrNoEvents}
	case isText(text) && bytes.Contains(text, []byte(`"traceEvents"`)):
		err = errors.New("looks like a PyTorch profile, but other text stands before its opening brace; remove that")
	case isText(text):
		read, err = readCSV(l.files, name, l.decimal)
	case xspace.Begins(head):
		read, err = readXSpace(open)
	default:
		err = notTrace{errors.New("is not a trace; " + formatsRead + ", plain or gzipped")}
	}
	if err != nil {
		return nil, err
	}
	if read.Files = 1; read.transfers() == 0 {
		read.EmptyFiles = 1
	}
	return read, nil
}

// isText looks for control characters. The first byte cannot tell: an XSpace may begin with
// a line feed and a brace, as PyTorch's JSON does, but the tag of a name soon follows.
func isText(head []byte) bool {
	const endOfFile = 0x1a // written by old Windows programs
	return !slices.ContainsFunc(head[:min(len(head), 32)], func(c byte) bool {
		return c < ' ' && c != '\t' && c != '\n' && c != endOfFile
	})
}

func isJSONList(text []byte) bool {
	rest, ok := bytes.CutPrefix(text, []byte("["))
	rest = bytes.TrimSpace(rest)
	return ok && len(rest) > 0 && (rest[0] == '{' || rest[0] == ']')
}

func readXSpace(open func() (io.ReadCloser, error)) (*profile, error) {
	file, err := xspace.Read(open)
	if err != nil {
		return nil, err
	}
	read := &profile{origin{Skipped: file.Skipped}, &file.Megascale, &file.Host}
	read.BothLayouts = file.Host.Len() > 0 && file.Megascale.Len() > 0
	if read.transfers() == 0 {
		read.EmptyXSpace, read.Planes = true, file.Planes
	}
	return read, nil
}

func readKineto(source io.Reader) (*profile, error) {
	file, err := kineto.Read(source)
	if errors.Is(err, kineto.ErrNoEvents) {
		err = notTrace{err}
	}
	if err != nil {
		return nil, err
	}
	read := newProfile("")
	read.exact, read.Skipped = &file.Kernels, file.Skipped
	if read.transfers() == 0 {
		read.EmptyKineto, read.Categories = true, file.Categories
	}
	return read, nil
}
