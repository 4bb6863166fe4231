package schedule

import (
	"encoding/json"
	"errors"
	"path"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/schedule/torchcsv"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/schedule"
)

// maxFiles bounds the schedules that one directive reads, each of which gets a chart.
const maxFiles = 32

// A dataset is the schedules read from files, in the order written.
type dataset []imported

type imported struct {
	name string // the label, or the file's name without its folder and ending
	*model.Schedule
}

func load(p param.Set, files engine.Files) (engine.Dataset, error) {
	sources, err := engine.Sources(p, files, "data")
	if err != nil || sources == nil {
		return nil, err
	}
	var data dataset
	var problems []error
	ops := 0
	for _, source := range sources {
		for _, file := range source.Files {
			if len(data)+len(problems) == maxFiles {
				return nil, diag.Key("data", "data names more than the limit of %d schedules", maxFiles)
			}
			s, err := readFile(files, file)
			if err != nil {
				problems = append(problems, err)
				continue
			}
			if ops += countOps(s); ops > model.MaxOps {
				return nil, diag.Key("data", "data holds more than the limit of %d ops", model.MaxOps)
			}
			data = append(data, imported{nameOf(source, file), s})
		}
	}
	if problems != nil {
		return nil, errors.Join(problems...)
	}
	return data, nil
}

func readFile(files engine.Files, name string) (*model.Schedule, error) {
	text, err := input.ReadText(files, name)
	if err != nil {
		return nil, err
	}
	return torchcsv.Read(name, string(text))
}

func nameOf(source engine.Source, file string) string {
	if source.Label != "" && len(source.Files) == 1 {
		return source.Label
	}
	name := path.Base(strings.TrimSuffix(file, ".gz"))
	if stem := strings.TrimSuffix(name, path.Ext(name)); stem != "" {
		name = stem
	}
	return strings.TrimSpace(source.Label + " " + name)
}

func countOps(s *model.Schedule) int {
	ops := 0
	for _, slots := range s.Devices {
		for i := range slots {
			ops += len(slots[i].Ops())
		}
	}
	return ops
}

type packedSchedule struct{ Name, CSV string }

// Pack keeps each schedule's compute ops, which its chart shows in any case.
func (d dataset) Pack(param.Set) ([]byte, []string, error) {
	packed := make([]packedSchedule, len(d))
	for i, file := range d {
		packed[i] = packedSchedule{file.name, string(torchcsv.Write(file.Schedule))}
	}
	encoded, err := json.Marshal(packed)
	return encoded, []string{"device", "stage", "microbatch", "kind"}, err
}

func unpack(encoded []byte) (engine.Dataset, error) {
	var packed []packedSchedule
	if err := json.Unmarshal(encoded, &packed); err != nil {
		return nil, err
	}
	data := make(dataset, len(packed))
	for i, file := range packed {
		s, err := torchcsv.Read(file.Name, file.CSV)
		if err != nil {
			return nil, err
		}
		data[i] = imported{file.Name, s}
	}
	return data, nil
}
