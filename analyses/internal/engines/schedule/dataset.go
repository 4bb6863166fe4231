package schedule

import (
	"path"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/engines/schedule/torchcsv"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/schedule"
)

// maxFiles bounds the schedules that one directive reads, each of which gets a chart.
const maxFiles = 32

// schedules holds those that were read from files, in the order written.
type schedules []imported

type imported struct {
	name string // the label, or the file's name without its folder and ending
	*model.Schedule
}

func load(p param.Set, files engine.Files) (engine.Dataset, error) {
	var all schedules
	ops := 0
	sources, err := dataset.Loader[*model.Schedule]{
		Read: readFile,
		Take: func(file dataset.File, s *model.Schedule) error {
			if ops += countOps(s); ops > model.MaxOps {
				return diag.Key("data", "data holds more than the limit of %d ops", model.MaxOps)
			}
			if len(all) == maxFiles {
				return diag.Key("data", "data names more than the limit of %d schedules", maxFiles)
			}
			all = append(all, imported{nameOf(file), s})
			return nil
		},
	}.Load(p, files)
	if err != nil || sources == nil {
		return nil, err
	}
	return all, nil
}

func readFile(files engine.Files, file dataset.File) (*model.Schedule, error) {
	text, err := input.ReadText(files, file.Name)
	if err != nil {
		return nil, err
	}
	return torchcsv.Read(file.Name, string(text))
}

func nameOf(file dataset.File) string {
	if file.Label != "" && file.Count == 1 {
		return file.Label
	}
	name := path.Base(strings.TrimSuffix(file.Name, ".gz"))
	if stem := strings.TrimSuffix(name, path.Ext(name)); stem != "" {
		name = stem
	}
	return strings.TrimSpace(file.Label + " " + name)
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

func (all schedules) reading() dataset.Reading {
	reading := dataset.Reading{Format: "PyTorch schedule CSV", Files: len(all), Noun: "compute op"}
	for _, file := range all {
		reading.Kept += countOps(file.Schedule)
	}
	return reading
}

// Pack keeps each schedule's compute ops, which its chart shows in any case.
func (all schedules) Pack(param.Set) ([]byte, []string, error) {
	var names, orders []string
	for _, file := range all {
		names, orders = append(names, file.name), append(orders, string(torchcsv.Write(file.Schedule)))
	}
	p := dataset.NewPacker(names)
	p.Texts(orders)
	packed, err := p.Bytes()
	return packed, []string{"device", "stage", "microbatch", "kind"}, err
}

func unpack(packed []byte) (engine.Dataset, error) {
	var names []string
	u := dataset.NewUnpacker(packed, &names)
	orders := u.Texts()
	if u.Require(len(orders) == len(names)); u.Err() != nil {
		return nil, u.Err()
	}
	all := make(schedules, len(names))
	for i, name := range names {
		s, err := torchcsv.Read(name, orders[i])
		if err != nil {
			return nil, err
		}
		all[i] = imported{name, s}
	}
	return all, nil
}
