package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/directive"
)

// A store holds what a directive runs on, published data or a reader's files, and keeps it parsed.
type store struct {
	zipped map[string][]byte // by loadKey

	serial int
	files  engine.Memory
	names  []string          // of the files, in the reader's order
	fits   map[string]misfit // by figure

	parsed map[string]engine.Dataset
}

func publishedStore(part []byte) (*store, error) {
	s := &store{parsed: map[string]engine.Dataset{}}
	if err := json.Unmarshal(part, &s.zipped); err != nil {
		return nil, fmt.Errorf("the published data is damaged: %w", err)
	}
	return s, nil
}

// uploadStore cuts the attachment into the reader's files.
func uploadStore(upload *Upload, attached []byte) (*store, error) {
	s := &store{serial: upload.Serial, files: engine.Memory{}, fits: map[string]misfit{}, parsed: map[string]engine.Dataset{}}
	for _, file := range upload.Files {
		if file.Size < 0 || file.Size > len(attached) {
			return nil, fmt.Errorf("%s changed while it was read; choose it again", file.Name)
		}
		name := file.Name
		for twin := 2; s.files[name] != nil; twin++ { // from different folders
			name = path.Join(fmt.Sprint(twin), file.Name)
		}
		s.names, s.files[name], attached = append(s.names, name), attached[:file.Size:file.Size], attached[file.Size:]
	}
	return s, nil
}

func (s *store) loader(e *engine.Engine) directive.Loader {
	return func(p param.Set) (data engine.Dataset, err error) {
		key := loadKey(p)
		if data = s.parsed[e.Name+key]; data != nil {
			return data, nil
		}
		if zipped, ok := s.zipped[key]; ok {
			data, err = unpack(e, zipped)
		} else {
			data, err = e.Read(p, engine.Dropped{Memory: s.files})
		}
		if err == nil && data != nil {
			s.parsed[e.Name+key] = data
		}
		return data, err
	}
}

func unpack(e *engine.Engine, zipped []byte) (engine.Dataset, error) {
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil, err
	}
	packed, err := io.ReadAll(io.LimitReader(reader, MaxPacked))
	if err != nil {
		return nil, err
	}
	return e.Unpack(packed)
}

// A misfit lists the author's keys that a reader's files cannot be analysed with, and why.
type misfit struct {
	keys   []string
	reason error
}

// adopt points a directive at the reader's files, and gives a notice of the keys that had to go.
func (s *store) adopt(d *directive.Directive, domID string) (notice string, err error) {
	for _, spec := range d.Engine.Params {
		if spec.Kind == param.Paths || spec.Name == engine.LatestParam.Name {
			d.Own = d.Own.Without(spec.Name)
			if d.Sweep.Get(spec.Name) != nil {
				d.Sweep, d.SweepValues = nil, nil
			}
		}
	}
	var data any = param.ListOf(s.names)
	if len(s.names) == 1 {
		data = s.names[0]
	}
	d.Own = d.Own.With(param.Entry{Key: "data", Value: data})

	found, known := s.fits[domID]
	if !known {
		if found, err = s.fit(*d); err != nil {
			return "", err
		}
		s.fits[domID] = found
	}
	if found.keys == nil {
		return "", nil
	}
	drop(d, found.keys)
	return fmt.Sprintf("This page's settings do not all fit your data, so it is shown without %s: %s",
		strings.Join(found.keys, ", "), strings.ReplaceAll(found.reason.Error(), "\n", "; ")), nil
}

func drop(d *directive.Directive, keys []string) {
	if d.Own = d.Own.Without(keys...); slices.Contains(keys, "sweep") {
		d.Sweep, d.SweepValues = nil, nil
	}
}

// fit drops the keys that the engine blames, and then all the rest, until the directive runs.
func (s *store) fit(d directive.Directive) (found misfit, err error) {
	for {
		if _, _, err = d.Run(directive.Scope{}, s.loader(d.Engine)); err == nil {
			return found, nil
		}
		if found.reason == nil {
			found.reason = err
		}
		keys := d.Own.Without("data").Keys()
		if d.Sweep != nil {
			keys = append(keys, "sweep")
		}
		if len(keys) == 0 {
			return found, fmt.Errorf("%s could not be analysed.\n%w", fileNames(s.names), found.reason)
		}
		faults := diag.From(err)
		blamed := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
			return !slices.ContainsFunc(faults, func(fault diag.Diagnostic) bool { return slices.Contains(fault.Key[:min(1, len(fault.Key))], key) })
		})
		if len(blamed) > 0 {
			keys = blamed
		}
		found.keys = append(found.keys, keys...)
		drop(&d, keys)
	}
}

func fileNames(names []string) string {
	if len(names) <= 2 {
		return strings.Join(names, " and ")
	}
	return names[0] + " and " + units.Count(len(names)-1, "more file")
}
