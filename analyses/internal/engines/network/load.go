package network

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/engines/network/xspace"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/internal/kineto"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/textfile"
)

const (
	maxProfiles = 32
	formatsRead = "network reads XSpace (.xplane.pb), PyTorch profiles (.json) and CSV"
)

func load(p param.Set, files engine.Files) (engine.Dataset, error) {
	renames, err := parseRenames(p.Map("rename"))
	if err != nil {
		return nil, err
	}
	options := csvOptions{p.Text(tabular.DecimalParam.Name), renames}
	var data profiles
	of := func(file dataset.File) *profile {
		for len(data) <= file.Source {
			data = append(data, newProfile(file.Label))
		}
		return data[file.Source]
	}
	sources, err := dataset.Loader[*profile]{
		MaxLabels: maxProfiles,
		Read: func(files engine.Files, file dataset.File) (*profile, error) {
			return readFile(files, file.Name, options)
		},
		Take:  func(file dataset.File, read *profile) error { return of(file).merge(read) },
		Aside: func(file dataset.File) { of(file).OtherFiles++ },
	}.Load(p, files)
	switch {
	case err != nil:
		return nil, err
	case len(sources) == 0 || slices.ContainsFunc(sources, func(s engine.Source) bool { return len(s.Files) == 0 }):
		return nil, diag.Key("data", "data names no files")
	}
	var problems diag.List
	for _, merged := range data {
		switch {
		case merged.Files == 0:
			problems = append(problems, diag.Entry("data", merged.Label, "none of the %d files is a trace; %s", merged.OtherFiles, formatsRead))
		case len(merged.headerOnly) == merged.Files: // if other files have rows, this one is from a host that received nothing
			problems = append(problems, diag.At(merged.headerOnly[0], 0, "has a header but no rows; add a row for each transfer"))
		}
		merged.findStraggler()
	}
	return data, problems.Err()
}

// readFile picks a reader by what the file starts with, never by its name.
func readFile(files engine.Files, name string, options csvOptions) (*profile, error) {
	open := func() (io.ReadCloser, error) { return input.Open(files, name) }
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
	switch text, json := bytes.TrimSpace(textfile.Decode(head)), kineto.Source(head, file); {
	case len(head) == 0:
		err = dataset.Foreign{Err: errors.New("is empty")}
	case isText(text) && json != nil:
		read, err = readKineto(json, name)
	case isText(text) && bytes.Contains(text, []byte(`"traceEvents"`)):
		err = kineto.ErrTextBefore
	case isText(text):
		read, err = readCSV(files, name, options)
	case xspace.Begins(head):
		read, err = readXSpace(open)
	default:
		err = dataset.Foreign{Err: errors.New("is not a trace; " + formatsRead + ", plain or gzipped")}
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

func readXSpace(open func() (io.ReadCloser, error)) (*profile, error) {
	file, err := xspace.Read(open)
	if err != nil {
		return nil, err
	}
	read := &profile{origin: origin{Formats: []string{"XSpace"}, Skipped: file.Skipped}, exact: &file.Megascale, stamped: &file.Host}
	read.BothLayouts = file.Host.Len() > 0 && file.Megascale.Len() > 0
	if read.transfers() == 0 {
		read.EmptyXSpace, read.Planes = true, file.Planes
	}
	return read, nil
}
