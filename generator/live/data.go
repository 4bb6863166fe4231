package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/directive"
)

// A store holds what a directive runs on, published data or a reader's files, and keeps it parsed.
type store struct {
	zipped map[string][]byte // by loadKey

	serial int
	files  engine.Memory
	names  []string // of the files, in the reader's order

	parsed map[string]func() (engine.Dataset, error)
}

func publishedStore(part []byte) (*store, error) {
	s := &store{}
	if err := json.Unmarshal(part, &s.zipped); err != nil {
		return nil, fmt.Errorf("the published data is damaged: %w", err)
	}
	return s, nil
}

// uploadStore cuts the attachment into the reader's files.
func uploadStore(upload *Upload, attached []byte) (*store, error) {
	s := &store{serial: upload.Serial, files: engine.Memory{}}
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
	if s.parsed == nil {
		s.parsed = map[string]func() (engine.Dataset, error){}
	}
	return func(p param.Set) (engine.Dataset, error) {
		key := loadKey(p)
		if s.parsed[e.Name+key] == nil {
			s.parsed[e.Name+key] = sync.OnceValues(func() (engine.Dataset, error) {
				if zipped, ok := s.zipped[key]; ok {
					return unpack(e, zipped)
				}
				return e.Read(p, engine.Dropped{Memory: s.files})
			})
		}
		return s.parsed[e.Name+key]()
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
