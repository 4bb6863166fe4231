package results

import (
	"iter"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/internal/input"
)

// sheets gives a file as one sheet or, if it is a large table, as one for each of its parts.
type sheets = iter.Seq2[*sheet, error]

func eachSheet(add func(dataset.File, *sheet) error) func(dataset.File, sheets) error {
	return func(file dataset.File, all sheets) error {
		for s, err := range all {
			if err == nil {
				err = add(file, s)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// open may run beside other calls, so it changes nothing in the loader.
func (l *loader) open(files engine.Files, file dataset.File) (sheets, error) {
	size, err := input.Size(files, file.Name)
	if err != nil {
		return nil, err
	}
	in := formats.Input{Path: file.Name, Label: "The data" + publicPlace(file), Options: l.options}
	if size < formats.PartBytes {
		if in.Content, err = input.ReadAll(files, file.Name); err != nil {
			return nil, err
		}
		read, err := formats.Read(in)
		s, err := l.sheetOf(files, file, read, err)
		return func(yield func(*sheet, error) bool) { yield(s, nil) }, err
	}
	return func(yield func(*sheet, error) bool) {
		source, err := input.Open(files, file.Name)
		if err != nil {
			yield(nil, err)
			return
		}
		defer source.Close()
		isFirst, spare, described := true, &spareCells{}, map[string]dataset.Column{}
		for read, err := range formats.ReadParts(in, source) {
			s, err := l.sheetOf(files, file, read, err)
			if err == nil {
				s.spare, s.described, spare.used = spare, described, 0
				if s.continues = !isFirst; isFirst && read.IsPart {
					s.parts = int(size/formats.PartBytes) + 2
				}
			}
			if isFirst = false; !yield(s, err) {
				return
			}
		}
	}, nil
}

func (l *loader) sheetOf(files engine.Files, file dataset.File, read *formats.File, err error) (*sheet, error) {
	if err != nil {
		return nil, err
	}
	if !read.Format.IsTable() || read.Format.Name == formats.Action {
		return nil, diag.At(file.Name, 0, "is the output of %s, which names no models; give it to benchmark", read.Format.Title)
	}
	s := newSheet(file.Name, read, l.renames)
	return s, l.joinConfig(files, s)
}
