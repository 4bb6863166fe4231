package plan

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/schedule"
)

// A load is what one GPU of a pipeline holds.
type load struct {
	device int
	// layers and parts are what a micro-batch passes through. Under DualPipe that is half of what the GPU holds.
	layers          float64
	parts           census
	embedding, head bool
}

// depth counts the layers, with those that predict further tokens.
func (s *Scenario) depth() int { return s.Model.Layers + s.MTPLayers }

// stageDepth gives the layers of one stage. Where they do not divide evenly, the last stages get one layer fewer. If
// two or more stages must, the first is one of them, because both ends have other work.
func stageDepth(stage, stages, layers int) int {
	most := (layers + stages - 1) / stages
	short := most*stages - layers
	firstShort := when(short > 1, 1)
	return most - when(stage < firstShort || stage >= stages-short+firstShort, 1)
}

// loads distributes the layers. It gives the first GPU, each different one after it, and the last.
func (s *Scenario) loads() []load {
	devices, stages := s.Layout.PP, s.Layout.PP*s.Layout.VirtualStages
	all := make([]load, devices)
	give := func(device, stage int, layers census, share float64) {
		l := &all[device]
		l.layers += share * float64(stageDepth(stage, stages, s.depth()))
		l.device, l.embedding, l.head = device, l.embedding || stage == 0 || layers[mtpJoin] > 0, l.head || stage == stages-1
		for p, n := range layers.all {
			l.parts[p] += share * n
		}
	}
	first := 0
	for stage := range stages {
		end := first + stageDepth(stage, stages, s.depth())
		switch layers := s.Model.census(first, end); s.Strategy {
		case schedule.DualPipe:
			give(stage, stage, layers, 0.5)
			give(devices-1-stage, stage, layers, 0.5)
		case schedule.ZBV, schedule.DualPipeV:
			give(min(stage, stages-1-stage), stage, layers, 1)
		default:
			give(stage%devices, stage, layers, 1)
		}
		first = end
	}
	distinct := []load{all[0]}
	for _, l := range all[1:] {
		if l.device == devices-1 || !slices.ContainsFunc(distinct, func(earlier load) bool { return earlier.parts == l.parts }) {
			distinct = append(distinct, l)
		}
	}
	return distinct
}
